import { Switch } from "react-aria-components";
import { api } from "../../client/http";
import { inBrowser } from "../../client/saved";
import {
  useChatField,
  useCommand,
  useHasBegun,
  useIsSettled,
  usePanel,
  useServer,
  useView,
} from "../../state/hooks";
import type { NewChatSettings } from "../../state/outbox";
import { checkEngine } from "../../state/server";
import { Picker } from "../../ui/Menu";
import css from "./paddockComposer.module.css";

const DEFAULT_MODEL = "default";
const EFFORTS = { low: "Low", medium: "Medium", high: "High", max: "Max" };
const ACCESS = {
  plan: { label: "Plan", detail: "Only reads. No file changes, and no code runs" },
  guided: { label: "Guided", detail: "Changes nothing until you approve its plan" },
  edit: { label: "Edit", detail: "Changes files and cells at once, and asks before it runs code" },
};

/** A setting of the chat or, until it has begun, of the view. */
function useSetting<Name extends keyof NewChatSettings>(name: Name) {
  const { view } = usePanel();
  const hasBegun = useHasBegun();
  const command = useCommand();
  const ofChat = useChatField(name);
  const forNewChat = useView((state) => state.settings[name]);
  const change = (value: NewChatSettings[Name]) => {
    if (hasBegun) void command((chatId) => api.change(chatId, { [name]: value }));
    else view.setState(({ settings }) => ({ settings: { ...settings, [name]: value } }));
  };
  return [ofChat === undefined ? forNewChat : ofChat, change] as const;
}

export function ModelPicker() {
  const [chosen, change] = useSetting("model");
  const engine = useServer((state) => state.engine);
  const models = engine?.models ?? [];
  const selected = chosen ?? DEFAULT_MODEL;

  const choose = (model: string) => {
    if (model === selected) return;
    inBrowser.set("model", model);
    change(model);
  };
  const fallbackName = selected.charAt(0).toUpperCase() + selected.slice(1);
  return (
    <Picker
      name="Model"
      value={models.find(({ id }) => id === selected)?.name ?? fallbackName}
      selected={selected}
      disabled={!useIsSettled()}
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

export function EffortPicker() {
  const [chosen, change] = useSetting("effort");
  const choose = (effort: keyof typeof EFFORTS) => {
    inBrowser.set("effort", effort);
    change(effort);
  };
  return (
    <Picker
      name="Effort"
      value={chosen ? EFFORTS[chosen] : "default"}
      shown={chosen ? undefined : "Effort"}
      selected={chosen ?? ""}
      disabled={!useIsSettled()}
      options={(["low", "medium", "high", "max"] as const).map((id) => ({
        id,
        label: EFFORTS[id],
        choose: () => choose(id),
      }))}
    />
  );
}

export function AccessPicker() {
  const [chosen, change] = useSetting("access");
  const choose = (access: keyof typeof ACCESS) => {
    inBrowser.set("access", access);
    change(access);
  };
  return (
    <Picker
      name="Access"
      value={ACCESS[chosen ?? "edit"].label}
      selected={chosen ?? "edit"}
      disabled={!useIsSettled()}
      options={(["plan", "guided", "edit"] as const).map((id) => ({
        id,
        ...ACCESS[id],
        choose: () => choose(id),
      }))}
    />
  );
}

export function DontAskSwitch() {
  const [isOn, change] = useSetting("dont_ask");
  if (!useServer((state) => state.options?.allow_dont_ask)) return null;
  return (
    <span title="Let this chat run commands and cells without asking. They run with your full rights.">
      <Switch className={css.switch} isSelected={isOn ?? false} onChange={change}>
        <span className={css.track} />
        Don't ask
      </Switch>
    </span>
  );
}
