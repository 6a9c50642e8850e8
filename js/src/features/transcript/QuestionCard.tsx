import { useId, useState } from "react";
import type { Question, RequestOpened } from "../../protocol/generated";
import { Button } from "../../ui/Button";
import { Actions, Card, Detail, TextField } from "../../ui/Card";
import { isSubmitKey } from "../../ui/keys";
import css from "./paddockThread.module.css";
import { useAnswer } from "./useAnswer";

interface Reply {
  chosen: string[];
  typed: string;
}

const NO_REPLY: Reply = { chosen: [], typed: "" };

export function QuestionCard({ request }: { request: RequestOpened }) {
  const { busy, answer } = useAnswer(request.request_id);
  const [replies, setReplies] = useState(() => request.questions.map(() => NO_REPLY));
  const answers = replies.map(({ chosen, typed }) =>
    [...chosen, typed.trim()].filter(Boolean).join(", "),
  );
  const ready = !busy && answers.every(Boolean);
  const submit = () => {
    if (ready) void answer({ decision: "allow", answers });
  };
  return (
    <Card tone="attention" role="group" aria-label="Question">
      {request.questions.map((question, index) => (
        <QuestionField
          key={question.text}
          question={question}
          reply={replies[index] ?? NO_REPLY}
          change={(reply) => setReplies(replies.with(index, reply))}
          submit={submit}
        />
      ))}
      <Actions>
        <Button look="primary" disabled={!ready} onClick={submit}>
          Answer
        </Button>
        <Button disabled={busy} onClick={() => answer({ decision: "deny" })}>
          Skip
        </Button>
      </Actions>
    </Card>
  );
}

interface FieldProps {
  question: Question;
  reply: Reply;
  change(reply: Reply): void;
  submit(): void;
}

function QuestionField({ question, reply, change, submit }: FieldProps) {
  const group = useId();
  const { chosen, typed } = reply;
  const choose = (label: string, on: boolean) => {
    const others = chosen.filter((other) => other !== label);
    if (question.multiple) change({ chosen: on ? [...others, label] : others, typed });
    else change({ chosen: [label], typed: "" });
  };
  return (
    <fieldset className={css.question}>
      <legend>{question.text}</legend>
      {question.choices.map(({ label, description }) => (
        <label key={label} className={css.choice}>
          <input
            type={question.multiple ? "checkbox" : "radio"}
            name={group}
            checked={chosen.includes(label)}
            onChange={(event) => choose(label, event.target.checked)}
          />
          <div>
            {label}
            <Detail>{description}</Detail>
          </div>
        </label>
      ))}
      <TextField
        aria-label="Your own answer"
        placeholder="Your own answer"
        value={typed}
        onChange={(event) =>
          change({ chosen: question.multiple ? chosen : [], typed: event.target.value })
        }
        onKeyDown={(event) => isSubmitKey(event) && submit()}
      />
    </fieldset>
  );
}
