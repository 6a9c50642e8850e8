import { Switch } from "react-aria-components";
import { api } from "../../client/http";
import { inBrowser } from "../../client/saved";
import {
  useChatField,
  useCommand,
  useHasBegun,
  useIsRunning,
  usePanel,
  useServer,
  useView,
} from "../../state/hooks";
import { checkEngine } from "../../state/server";
import { Picker } from "../../ui/Menu";
import css from "./paddockComposer.module.css";

const DEFAULT_MODEL = "default";

export function ModelPicker() {
  const { view } = usePanel();
  const chosen = useChatField("model");
  const exists = chosen !== undefined;
  const command = useCommand();
  const forNewChat = useView((state) => state.model);
  const engine = useServer((state) => state.engine);
  const models = engine?.models ?? [];
  const selected = (exists ? chosen : forNewChat) ?? DEFAULT_MODEL;

  const choose = (model: string) => {
    if (model === selected) return;
    inBrowser.set("model", model);
    view.setState({ model });
    if (exists) void command((chatId) => api.change(chatId, { model }));
  };
  const fallbackName = selected.charAt(0).toUpperCase() + selected.slice(1);
  return (
    <Picker
      name="Model"
      value={models.find(({ id }) => id === selected)?.name ?? fallbackName}
      selected={selected}
      disabled={useIsRunning()}
      onOpen={checkEngine}
      empty={engine?.problem?.message ?? "Asking the engine for its models…"}
      options={models.map(({ id, name, tier, description }) => ({
        id,
        label: name,
        tag: tier,
        detail: description,
        choose: () => choose(id),
      }))}
    />
  );
}

export function DontAskSwitch() {
  const { view } = usePanel();
  const isOn = useChatField("dont_ask");
  const hasBegun = useHasBegun();
  const command = useCommand();
  const forNewChat = useView((state) => state.dontAsk);
  if (!useServer((state) => state.options?.allow_dont_ask)) return null;

  const change = (dontAsk: boolean) => {
    if (hasBegun) void command((chatId) => api.change(chatId, { dont_ask: dontAsk }));
    else view.setState({ dontAsk });
  };
  return (
    <span title="Let this chat run commands without asking. They run with your full rights.">
      <Switch className={css.switch} isSelected={isOn ?? forNewChat} onChange={change}>
        <span className={css.track} />
        Don't ask
      </Switch>
    </span>
  );
}
