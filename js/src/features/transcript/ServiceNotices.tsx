// What a turn says about its model's service: retries, silence and a limit that is near.
import type { LimitNear, SilenceBegan } from "../../protocol/generated";
import { useServerTime } from "../../state/hooks";
import type { Turn } from "../../state/transcript";
import { Card, Detail } from "../../ui/Card";
import { formatDateTime, stopwatch } from "../../ui/format";

export function ServiceNotices({ turn: { retry, silence, limit, ending } }: { turn: Turn }) {
  return (
    <>
      {limit && <Limit limit={limit} />}
      {retry && (
        <Detail>
          {retry.cause}. Retrying, attempt {retry.attempt} of {retry.max_attempts}…
        </Detail>
      )}
      {silence && !ending && <Silence silence={silence} />}
    </>
  );
}

function Silence({ silence }: { silence: SilenceBegan }) {
  const silentMs = Math.max(useServerTime(1000) - silence.at, 0) + silence.seconds * 1000;
  return (
    <Card>
      <strong>
        Nothing has come from the model for <span role="timer">{stopwatch(silentMs)}</span>.
      </strong>
      <Detail>
        It may be thinking or writing a long step, or its service may be stuck. You can keep
        waiting, or press Stop and then Continue to ask again.
      </Detail>
    </Card>
  );
}

function Limit({ limit: { percent_used, resets_at } }: { limit: LimitNear }) {
  const share = percent_used === null ? "most" : `${percent_used}%`;
  return (
    <Card tone="attention">
      <strong>You have used {share} of your subscription's allowance.</strong>
      <Detail>
        {resets_at !== null && `It resets on ${formatDateTime(resets_at)}. `}A smaller model or a
        lower effort uses less of it.
      </Detail>
    </Card>
  );
}
