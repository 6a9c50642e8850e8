import type { ReactNode } from "react";
import { keeperApi } from "../../client/http";
import { Markdown } from "../../content/Markdown";
import type { ChangeNotes, Note, ProjectNotes } from "../../protocol/generated";
import { useServer } from "../../state/hooks";
import { useAction } from "../../state/useAction";
import { useUnsavedEdits } from "../../state/useUnsavedEdits";
import { Button } from "../../ui/Button";
import { Actions, Card, Checkbox, Detail, Failure, Verbatim } from "../../ui/Card";
import { Group, TextArea } from "../../ui/Form";
import { dollars, formatDateTime, shortCount } from "../../ui/format";
import { useNotes } from "./queries";

const MARK = /^<!-- Paddock .*-->$/gm;

export function NotesPage({ projectId, isOverview }: { projectId: string; isOverview: boolean }) {
  const { data: value, error, refresh } = useNotes(projectId);
  const note = value?.notes[isOverview ? 0 : 1];
  const change = (body: ChangeNotes) => keeperApi.changeNotes(projectId, body).finally(refresh);
  return (
    <>
      <Failure message={error?.message} />
      {note && (
        <NoteView storeAs={`${projectId}:${note.name}`} note={note} change={change}>
          {isOverview ? (
            <OverviewParts notes={value} />
          ) : (
            <Markdown text={withoutMark(note.text)} />
          )}
        </NoteView>
      )}
      {value && <SweepSettings notes={value} change={change} />}
    </>
  );
}

type Change = (body: ChangeNotes) => Promise<unknown>;

function withoutMark(text: string): string {
  return text.replace(MARK, "").trim();
}

function OverviewParts({ notes: { user_text, sweep_text } }: { notes: ProjectNotes }) {
  return (
    <>
      {user_text && (
        <Group label="Your words, always kept">
          <Markdown text={user_text} />
        </Group>
      )}
      {sweep_text && (
        <Group label="Written by the sweep">
          <Markdown text={sweep_text} />
        </Group>
      )}
    </>
  );
}

/** `children` show the note while it is not being edited. */
function NoteView(props: { storeAs: string; note: Note; change: Change; children: ReactNode }) {
  const { storeAs, note, change, children } = props;
  const [edit, setEdit] = useUnsavedEdits<{ text: string; based_on: string }>(storeAs);
  const { isBusy, error, attempt } = useAction();
  if (!edit) {
    return (
      <>
        {withoutMark(note.text) ? (
          children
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
    await change({ edit: { name: note.name, text: edit.text, based_on: note.text } });
    setEdit(null);
  });
  const hasConflict = note.text !== edit.based_on && !isBusy;
  return (
    <>
      <TextArea
        label={note.name}
        hint="The sweep keeps every paragraph and list item that you add or change."
        rows={14}
        autoFocus
        value={edit.text}
        change={(text) => setEdit({ ...edit, text })}
      />
      {hasConflict && <Conflict note={note} basedOn={edit.based_on} overwrite={save} />}
      <Failure message={error} />
      <Actions>
        <Button look="primary" disabled={isBusy || hasConflict} onClick={save}>
          Save
        </Button>
        <Button onClick={() => setEdit(null)}>Cancel</Button>
      </Actions>
    </>
  );
}

function Conflict(props: { note: Note; basedOn: string; overwrite(): void }) {
  const known = new Set(props.basedOn.split("\n"));
  const lines = withoutMark(props.note.text).split("\n");
  const added = lines.filter((line) => line.trim() && !known.has(line)).join("\n");
  return (
    <Card tone="attention" role="alert">
      <strong>{props.note.name} changed while you were writing.</strong>
      {added && (
        <>
          <Detail>These lines are new. Copy what you want to keep into your text.</Detail>
          <Verbatim label="New lines">{added}</Verbatim>
        </>
      )}
      <Actions>
        <Button onClick={props.overwrite}>Replace it with my text</Button>
      </Actions>
    </Card>
  );
}

function SweepSettings({ notes, change }: { notes: ProjectNotes; change: Change }) {
  const { sweep, keep_in_project, swept_at, problem, tokens, cost_usd } = notes;
  const isAllowed = useServer((state) => state.options?.sweep);
  const { error, attempt } = useAction();
  const changeSetting = (body: ChangeNotes) => attempt(() => change(body))();
  const cost = cost_usd ? `, ${dollars(cost_usd)}` : "";
  const displaced = notes.notes.filter((note) => keep_in_project && !note.is_in_project);
  return (
    <Group label="Sweep">
      {isAllowed ? (
        <Checkbox checked={sweep} change={(sweep) => changeSetting({ sweep })}>
          Keep these notes up after turns
        </Checkbox>
      ) : (
        <Detail>The sweep is turned off on this server.</Detail>
      )}
      <Checkbox
        checked={keep_in_project}
        change={(keep_in_project) => changeSetting({ keep_in_project })}
      >
        Keep them in the project's folder
      </Checkbox>
      {displaced.map(({ name }) => (
        <Detail key={name}>The project has its own {name}, so this one stays with Paddock.</Detail>
      ))}
      <Detail>
        New chats start from the overview.
        {swept_at &&
          ` Last swept ${formatDateTime(swept_at)}. In all: ${shortCount(tokens)} tokens${cost}. ${problem}`}
      </Detail>
      <Failure message={error} />
    </Group>
  );
}
