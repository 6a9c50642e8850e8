import type { ISettingRegistry } from "@jupyterlab/settingregistry";
import type { JSONObject } from "@lumino/coreutils";

const INLINE_COMPLETER = "@jupyterlab/completer-extension:inline-completer";

/** Turns a provider on or off in Lab's own settings, and keeps whatever else the user set there. */
export async function setEnabled(
  registry: ISettingRegistry,
  provider: string,
  enabled: boolean,
): Promise<void> {
  const settings = await registry.load(INLINE_COMPLETER);
  const providers = (settings.user.providers ?? {}) as Record<string, JSONObject>;
  await settings.set("providers", {
    ...providers,
    [provider]: { ...providers[provider], enabled },
  });
}
