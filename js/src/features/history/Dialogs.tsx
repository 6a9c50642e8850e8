import { useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { api, changesApi } from "../../client/http";
import type { Rewind } from "../../protocol/generated";
import { runCommand } from "../../state/commands";
import { useChat, useChatId, useFolder, usePanel, useServer, useView } from "../../state/hooks";
import { useTail } from "../../state/useTail";
import { requestFocus, startChat } from "../../state/view";
import { Checkbox, Detail, TextField, Verbatim } from "../../ui/Card";
import { copyText } from "../../ui/clipboard";
import { Dialog } from "../../ui/Dialog";
import { sideEffects, tailSize } from "../../ui/format";
import { RewindDialog, RewindList } from "./RewindDialog";
import { useRewindPlan } from "./useRewindPlan";

interface Props {
  closed(): void;
}

/** Shows the confirmation dialog that the view asks for, if any. */
export function HistoryDialog() {
  const { view } = usePanel();
  const dialog = useView((state) => state.dialog);
  const closed = () => {
    view.setState({ dialog: null });
    requestFocus(view);
  };
  switch (dialog?.kind) {
    case "revert":
      return <Revert {...dialog} closed={closed} />;
    case "rewind":
      return <RewindDialog {...dialog} closed={closed} />;
    case "clear":
      return <Clear closed={closed} />;
    case "reset":
      return <Reset closed={closed} />;
    case "promote":
      return <Promote closed={closed} />;
    case "terminal":
      return <Terminal closed={closed} />;
    case "variant":
    case undefined:
      return null;
  }
}

function Revert({ messageId, isOwn, closed }: Props & { messageId: string; isOwn: boolean }) {
  const chatId = useChatId();
  const tail = useTail(messageId);
  const [restores, setRestores] = useState(false);
  const rewinding = useRewindPlan(["revert-plan", chatId, messageId], () =>
    changesApi.revertPlan(chatId, messageId),
  );
  const send = (rewind?: Rewind) =>
    runCommand(chatId, () => api.revert(chatId, { message_id: messageId, rewind }));
  const revert = () => (restores ? rewinding.execute(send) : send());
  return (
    <Dialog
      title="Revert to here?"
      action="Revert"
      ready={!!tail.data}
      act={revert}
      closed={closed}
    >
      <p>
        {tail.data
          ? `${tailSize(tail.data)} will go${isOwn ? ", this one of yours included" : ""}, and the agent forgets them.`
          : (tail.error?.message ?? "Counting what would go…")}
      </p>
      <p>
        {!restores && "Files and variables stay as they are. "}You can bring back what goes as a
        chat of its own.
      </p>
      {(restores || rewinding.hasAnything) && (
        <Checkbox checked={restores} change={setRestores}>
          Also restore the files and variables that those turns changed
        </Checkbox>
      )}
      {restores && <RewindList {...rewinding} />}
      <SideEffects undoesClear={tail.data?.undoes_clear} />
    </Dialog>
  );
}

function SideEffects({ undoesClear }: { undoesClear?: boolean }) {
  const words = sideEffects(useChat()?.background.length, undoesClear);
  return words && <p>{words}</p>;
}

function Clear({ closed }: Props) {
  const chatId = useChatId();
  const clear = () => runCommand(chatId, api.clear);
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
    const { agent, engine, access, model, effort } = await runCommand(chatId, api.reset);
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
  const promote = () => runCommand(chatId, () => api.promote(chatId, { path }));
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
  const { data: value, error } = useQuery({
    queryKey: ["terminal-command", chatId],
    queryFn: () => api.terminalCommand(chatId),
  });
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
