import { Switch } from "react-aria-components";
import { api } from "../../client/http";
import { browserStorage } from "../../client/storage";
import { agentWith } from "../../state/agents";
import { checkEngine, ENGINE_NAMES, type EngineName, useEngineStatuses } from "../../state/engines";
import {
  useAgentId,
  useCanChangeChat,
  useChatField,
  useCommand,
  useEngine,
  useEngineName,
  useHasStarted,
  usePanel,
  useServer,
  useView,
} from "../../state/hooks";
import { modelKey, offeredModels, settingsFor } from "../../state/newChatSettings";
import type { NewChatSettings } from "../../state/outbox";
import { Picker } from "../../ui/Menu";
import css from "./paddockComposer.module.css";

const DEFAULT_MODEL = "default";
const ENGINE_DETAILS = {
  claude: "Anthropic's agent",
  codex:
    "OpenAI's agent. Here it has no web search, sub-agents or prices, and forks and reverts cut between turns",
};
const EFFORTS = { low: "Low", medium: "Medium", high: "High", max: "Max" };
const ACCESS = {
  plan: { label: "Plan", detail: "Only reads. No file changes, and no code runs" },
  guided: { label: "Guided", detail: "Changes nothing until you approve its plan" },
  edit: { label: "Edit", detail: "Changes files and cells at once, and asks before it runs code" },
};

/** Reads and changes a setting of the chat. Before the chat starts, the view holds the value. */
function useSetting<Name extends Exclude<keyof NewChatSettings, "agent_id">>(name: Name) {
  const { view } = usePanel();
  const hasStarted = useHasStarted();
  const command = useCommand();
  const ofChat = useChatField(name);
  const forNewChat = useView((state) => state.settings[name]);
  const change = (value: NewChatSettings[Name]) => {
    if (hasStarted) void command((chatId) => api.change(chatId, { [name]: value }));
    else view.setState(({ settings }) => ({ settings: { ...settings, [name]: value } }));
  };
  return [ofChat === undefined ? forNewChat : ofChat, change] as const;
}

export function EnginePicker() {
  const { view } = usePanel();
  const hasStarted = useHasStarted();
  const command = useCommand();
  const selected = useEngineName();
  const agentId = useAgentId();
  const names = useServer((state) => state.options?.engines) ?? [];
  const statuses = useEngineStatuses(names);
  const disabled = !useCanChangeChat();

  const choose = (engine: EngineName) => {
    if (engine === selected) return;
    if (!agentId) browserStorage.set("engine", engine);
    const { model } = settingsFor(agentWith(agentId), engine);
    if (hasStarted) void command((chatId) => api.change(chatId, { engine, model }));
    else view.setState(({ settings }) => ({ settings: { ...settings, engine, model } }));
  };
  const describe = (name: EngineName) => {
    const problem = statuses.get(name)?.problem;
    return problem ? `${problem.message} ${problem.remedy}` : ENGINE_DETAILS[name];
  };
  return (
    <Picker
      name="Engine"
      value={ENGINE_NAMES[selected]}
      shown={ENGINE_NAMES[selected].split(" ")[0]}
      selected={selected}
      disabled={disabled}
      onOpen={() => names.map(checkEngine)}
      options={names.map((id) => ({
        id,
        label: ENGINE_NAMES[id],
        detail: describe(id),
        choose: () => choose(id),
      }))}
    />
  );
}

export function ModelPicker() {
  const [chosen, change] = useSetting("model");
  const engine = useEngine();
  const engineName = useEngineName();
  const agentId = useAgentId();
  const options = useServer((state) => state.options);
  const models = offeredModels(engineName, engine?.models ?? [], options);
  const selected = chosen ?? options?.default_models[engineName] ?? DEFAULT_MODEL;

  const choose = (model: string) => {
    if (model === selected) return;
    browserStorage.set(modelKey(agentId, engineName), model);
    change(model);
  };
  const fallbackName = selected.charAt(0).toUpperCase() + selected.slice(1);
  return (
    <Picker
      name="Model"
      value={models.find(({ id }) => id === selected)?.name ?? fallbackName}
      selected={selected}
      disabled={!useCanChangeChat()}
      onOpen={() => checkEngine(engineName)}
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
    browserStorage.set("effort", effort);
    change(effort);
  };
  return (
    <Picker
      name="Effort"
      value={chosen ? EFFORTS[chosen] : "default"}
      shown={chosen ? undefined : "Effort"}
      selected={chosen ?? ""}
      disabled={!useCanChangeChat()}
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
  const allowed = useServer((state) => state.options?.access);
  const choose = (access: keyof typeof ACCESS) => {
    browserStorage.set("access", access);
    change(access);
  };
  return (
    <Picker
      name="Access"
      value={ACCESS[chosen ?? "edit"].label}
      selected={chosen ?? "edit"}
      disabled={!useCanChangeChat()}
      options={(["plan", "guided", "edit"] as const).map((id) => ({
        id,
        ...ACCESS[id],
        disabled: !allowed?.includes(id),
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
