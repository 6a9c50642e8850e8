import { useState } from "react";
import { keeperApi } from "../../client/http";
import { serverUrl } from "../../client/page";
import type { Routine } from "../../protocol/generated";
import { useAction } from "../../state/useAction";
import { Button } from "../../ui/Button";
import { Actions, Detail, Failure, Verbatim } from "../../ui/Card";
import { copyText } from "../../ui/clipboard";
import { Dialog } from "../../ui/Dialog";
import { Group } from "../../ui/Form";

export function Webhook({ routine, changed }: { routine: Routine; changed(): Promise<void> }) {
  const [address, setAddress] = useState("");
  const { error, attempt } = useAction();
  const [confirming, setConfirming] = useState<"Replace" | "Remove" | null>(null);
  const replace = async () => {
    const { key } = await keeperApi.replaceKey(routine.id);
    setAddress(serverUrl(`paddock/api/hooks/${routine.id}?key=${key}`));
    await changed();
  };
  const remove = async () => {
    await keeperApi.removeKey(routine.id);
    setAddress("");
    await changed();
  };
  return (
    <Group label="Webhook">
      {address && <Verbatim label="Address">{address}</Verbatim>}
      <Detail>
        {address
          ? "Copy it now, since it is not shown again. Whoever has it can run this routine."
          : "A POST to a secret address runs the routine, and gives it the request's body as data."}
      </Detail>
      <Actions>
        {address && <Button onClick={() => copyText(address)}>Copy</Button>}
        <Button onClick={routine.has_webhook ? () => setConfirming("Replace") : attempt(replace)}>
          {routine.has_webhook ? "Replace the address" : "Make an address"}
        </Button>
        {routine.has_webhook && <Button onClick={() => setConfirming("Remove")}>Remove</Button>}
      </Actions>
      <Failure message={error} />
      {confirming && (
        <Dialog
          title={`${confirming} the address?`}
          action={confirming}
          final
          act={confirming === "Replace" ? replace : remove}
          closed={() => setConfirming(null)}
        >
          <p>The present address stops working at once, for every program that uses it.</p>
        </Dialog>
      )}
    </Group>
  );
}
