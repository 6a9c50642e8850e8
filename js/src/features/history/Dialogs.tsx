import { useId, useState } from "react";
import { api, changesApi } from "../../client/http";
import type { Rewind } from "../../protocol/generated";
import { run } from "../../state/commands";
import { useChat, useChatId, useFolder, usePanel, useServer, useView } from "../../state/hooks";
import { requestFocus, startChat } from "../../state/view";
import { Checkbox, Detail, TextField, Verbatim } from "../../ui/Card";
import { copyText } from "../../ui/clipboard";
import { Dialog } from "../../ui/Dialog";
import { sideEffects, tailSize } from "../../ui/format";
import { useLoaded } from "../../ui/useLoaded";
import { RewindDialog, RewindFiles, useRewinding } from "./Rewinding";

interface Props {
  closed(): void;
}

/** What the panel asks before it changes a chat's history. */
export function HistoryDialog() {
  const { view } = usePanel();
  const question = useView((state) => state.question);
  const closed = () => {
    view.setState({ question: null });
    requestFocus(view);
  };
  switch (question?.kind) {
    case "revert":
      return <Revert {...question} closed={closed} />;
    case "rewind":
      return <RewindDialog {...question} closed={closed} />;
    case "clear":
      return <Clear closed={closed} />;
    case "reset":
      return <Reset closed={closed} />;
    case "promote":
      return <Promote closed={closed} />;
    case "terminal":
      return <Terminal closed={closed} />;
    case undefined:
      return null;
  }
}

function Revert({ messageId, isOwn, closed }: Props & { messageId: string; isOwn: boolean }) {
  const chatId = useChatId();
  const tail = useLoaded(`${messageId}/${useChat()?.seq}`, () => api.tail(chatId, messageId));
  const [restores, setRestores] = useState(false);
  const rewinding = useRewinding(messageId, () => changesApi.revertPlan(chatId, messageId));
  const send = (rewind?: Rewind) =>
    run(chatId, () => api.revert(chatId, { message_id: messageId, rewind }));
  const revert = () => (restores ? rewinding.carryOut(send) : send());
  return (
    <Dialog
      title="Revert to here?"
      action="Revert"
      ready={!!tail.value}
      act={revert}
      closed={closed}
    >
      <p>
        {tail.value
          ? `${tailSize(tail.value)} will go${isOwn ? ", this one of yours included" : ""}, and the agent forgets them.`
          : (tail.error?.message ?? "Counting what would go…")}
      </p>
      <p>
        {!restores && "Files stay as they are. "}You can bring back what goes as a chat of its own.
      </p>
      {(restores || !!rewinding.plan?.files.length) && (
        <Checkbox checked={restores} change={setRestores}>
          Also restore the files that those turns changed
        </Checkbox>
      )}
      {restores && <RewindFiles {...rewinding} />}
      <SideEffects undoesClear={tail.value?.undoes_clear} />
    </Dialog>
  );
}

function SideEffects({ undoesClear }: { undoesClear?: boolean }) {
  const words = sideEffects(useChat()?.background.length, undoesClear);
  return words && <p>{words}</p>;
}

function Clear({ closed }: Props) {
  const chatId = useChatId();
  const clear = () => run(chatId, api.clear);
  return (
    <Dialog title="Clear the context?" action="Clear" act={clear} closed={closed}>
      <SideEffects />
    </Dialog>
  );
}

function Reset({ closed }: Props) {
  const { view } = usePanel();
  const chatId = useChatId();
  const folder = useFolder();
  const reset = async () => {
    const { agent, engine, access, model, effort } = await run(chatId, api.reset);
    startChat(view, folder);
    view.setState({
      settings: { agent_id: agent?.id, engine, access, model, effort, dont_ask: false },
    });
  };
  return (
    <Dialog title="Reset this chat?" action="Reset" final act={reset} closed={closed}>
      <p>
        It is retired for good, and a fresh chat opens. You can still read and fork it under
        Archived. Files stay as they are.
      </p>
      <SideEffects />
    </Dialog>
  );
}

function Promote({ closed }: Props) {
  const chatId = useChatId();
  const projects = Object.values(useServer((state) => state.projects));
  const [typed, setTyped] = useState("");
  const listId = useId();
  const path = typed.trim().replace(/^\/+/, "");
  const promote = () => run(chatId, () => api.promote(chatId, { path }));
  return (
    <Dialog
      title="Promote to project"
      action="Promote"
      ready={!!typed.trim()}
      act={promote}
      closed={closed}
    >
      <p>The chat moves there with its files and its memory. No file is overwritten.</p>
      <SideEffects />
      <TextField
        aria-label="Folder"
        placeholder="analysis/churn"
        list={listId}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <datalist id={listId}>
        {projects.map((project) => (
          <option key={project.id} value={project.path || "/"} />
        ))}
      </datalist>
      <Detail>
        A project or any other folder, from the Jupyter root. It is made if it is new.
      </Detail>
    </Dialog>
  );
}

function Terminal({ closed }: Props) {
  const chatId = useChatId();
  const { value, error } = useLoaded(chatId, () => api.terminalCommand(chatId));
  const copy = () => copyText(value?.text ?? "");
  return (
    <Dialog title="Continue in a terminal" action="Copy" ready={!!value} act={copy} closed={closed}>
      <p>
        Run this where the Jupyter server runs. It continues a copy, and this chat stays as it is.
      </p>
      {value ? (
        <Verbatim label="Command">{value.text}</Verbatim>
      ) : (
        <Detail>{error?.message ?? "…"}</Detail>
      )}
    </Dialog>
  );
}
