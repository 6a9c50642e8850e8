import { useState } from "react";
import { keeperApi } from "../../client/http";
import { serverUrl } from "../../client/page";
import type { Routine } from "../../protocol/generated";
import { useWork } from "../../state/useWork";
import { Button } from "../../ui/Button";
import { Actions, Detail, Failure, Verbatim } from "../../ui/Card";
import { copyText } from "../../ui/clipboard";
import { Group } from "../../ui/Form";

export function Webhook({ routine, changed }: { routine: Routine; changed(): Promise<void> }) {
  const [address, setAddress] = useState("");
  const { error, attempt } = useWork();
  const replace = attempt(async () => {
    const { key } = await keeperApi.replaceKey(routine.id);
    setAddress(serverUrl(`paddock/api/hooks/${routine.id}?key=${key}`));
    await changed();
  });
  const remove = attempt(async () => {
    await keeperApi.removeKey(routine.id);
    setAddress("");
    await changed();
  });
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
        <Button onClick={replace}>
          {routine.has_webhook ? "Replace the address" : "Make an address"}
        </Button>
        {routine.has_webhook && <Button onClick={remove}>Remove</Button>}
      </Actions>
      <Failure message={error} />
    </Group>
  );
}
