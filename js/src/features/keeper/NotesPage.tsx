import { keeperApi } from "../../client/http";
import { Markdown } from "../../content/Markdown";
import type { ChangeNotes, Note, ProjectNotes } from "../../protocol/generated";
import { useServer } from "../../state/hooks";
import { useUnsaved } from "../../state/useUnsaved";
import { useWork } from "../../state/useWork";
import { Button } from "../../ui/Button";
import { Actions, Checkbox, Detail, Failure } from "../../ui/Card";
import { Group, Lines } from "../../ui/Form";
import { dollars, moment, shortCount } from "../../ui/format";
import { useFetched } from "./useFetched";

const MARK = /^<!-- Paddock .*-->$/gm;

export function NotesPage({ projectId, isOverview }: { projectId: string; isOverview: boolean }) {
  const { value, error, refresh } = useFetched(projectId, () => keeperApi.notes(projectId));
  const note = value?.notes[isOverview ? 0 : 1];
  const change = (body: ChangeNotes) => keeperApi.changeNotes(projectId, body).finally(refresh);
  return (
    <>
      <Failure message={error?.message} />
      {note && <NoteView storeAs={`${projectId}:${note.name}`} note={note} change={change} />}
      {value && <SweepSettings notes={value} change={change} />}
    </>
  );
}

type Change = (body: ChangeNotes) => Promise<unknown>;

function NoteView({ storeAs, note, change }: { storeAs: string; note: Note; change: Change }) {
  const [edit, setEdit] = useUnsaved<{ text: string; based_on: string }>(storeAs);
  const { isBusy, error, attempt } = useWork();
  const shown = note.text.replace(MARK, "").trim();
  if (!edit) {
    return (
      <>
        {shown ? (
          <Markdown text={shown} />
        ) : (
          <Detail>Nothing yet. The sweep writes here after a turn, and so can you.</Detail>
        )}
        <Actions>
          <Button onClick={() => setEdit({ text: note.text, based_on: note.text })}>Edit</Button>
        </Actions>
      </>
    );
  }
  const save = attempt(async () => {
    // After the warning that it has changed, the user means to replace it.
    await change({ edit: { ...edit, name: note.name, ...(error && { based_on: note.text }) } });
    setEdit(null);
  });
  return (
    <>
      <Lines
        label={note.name}
        hint="The sweep keeps every paragraph that you add or change."
        rows={14}
        autoFocus
        value={edit.text}
        change={(text) => setEdit({ ...edit, text })}
      />
      <Failure message={error} />
      <Actions>
        <Button look="primary" disabled={isBusy} onClick={save}>
          Save
        </Button>
        <Button onClick={() => setEdit(null)}>Cancel</Button>
      </Actions>
    </>
  );
}

function SweepSettings({ notes, change }: { notes: ProjectNotes; change: Change }) {
  const { sweep, keep_in_project, swept_at, problem, tokens, cost_usd } = notes;
  const isAllowed = useServer((state) => state.options?.sweep);
  const { error, attempt } = useWork();
  const displaced = notes.notes.filter((note) => keep_in_project && !note.is_in_project);
  return (
    <Group label="Sweep">
      {isAllowed ? (
        <Checkbox checked={sweep} change={(sweep) => attempt(() => change({ sweep }))()}>
          Keep these notes up after turns
        </Checkbox>
      ) : (
        <Detail>The sweep is turned off on this server.</Detail>
      )}
      <Checkbox
        checked={keep_in_project}
        change={(keep_in_project) => attempt(() => change({ keep_in_project }))()}
      >
        Keep them in the project's folder
      </Checkbox>
      {displaced.map(({ name }) => (
        <Detail key={name}>The project has its own {name}, so this one stays with Paddock.</Detail>
      ))}
      <Detail>
        New chats start from the overview.
        {swept_at &&
          ` Last swept ${moment(swept_at)}. In all: ${shortCount(tokens)} tokens${cost_usd ? `, ${dollars(cost_usd)}` : ""}. ${problem}`}
      </Detail>
      <Failure message={error} />
    </Group>
  );
}
