// The parts of a form in a sheet.
import { type ComponentProps, type ReactNode, useId } from "react";
import { Detail } from "./Card";
import css from "./paddockForm.module.css";

interface FieldProps<Value> {
  label: string;
  hint?: ReactNode;
  value: Value;
  change(value: Value): void;
}

type Control = { id: string; "aria-describedby": string; className?: string };

function Labelled(props: {
  label: string;
  hint?: ReactNode;
  children(control: Control): ReactNode;
}) {
  const id = useId();
  return (
    <div className={css.labelled}>
      <label htmlFor={id}>{props.label}</label>
      {props.children({ id, "aria-describedby": `${id}hint`, className: css.control })}
      <div id={`${id}hint`}>{props.hint && <Detail>{props.hint}</Detail>}</div>
    </div>
  );
}

export function TextInput(props: FieldProps<string> & Omit<ComponentProps<"input">, "value">) {
  const { label, hint, change, ...rest } = props;
  return (
    <Labelled label={label} hint={hint}>
      {(control) => (
        <input autoComplete="off" {...control} {...rest} onChange={(e) => change(e.target.value)} />
      )}
    </Labelled>
  );
}

export function TextArea(props: FieldProps<string> & Omit<ComponentProps<"textarea">, "value">) {
  const { label, hint, change, ...rest } = props;
  return (
    <Labelled label={label} hint={hint}>
      {(control) => <textarea {...control} {...rest} onChange={(e) => change(e.target.value)} />}
    </Labelled>
  );
}

/** `options` maps each value to its label. */
export function Select<Value extends string>(
  props: FieldProps<Value> & { options: Partial<Record<Value, string>> },
) {
  const { label, hint, value, change, options } = props;
  // The current value is always listed, even if it is no longer among the options.
  const labels = { ...options, [value]: options[value] ?? value };
  return (
    <Labelled label={label} hint={hint}>
      {(control) => (
        <select
          {...control}
          value={value}
          onChange={(event) => change(event.target.value as Value)}
        >
          {Object.entries<string | undefined>(labels).map(([id, words]) => (
            <option key={id} value={id}>
              {words}
            </option>
          ))}
        </select>
      )}
    </Labelled>
  );
}

export function Group({ label, children }: { label: string; children: ReactNode }) {
  return (
    <fieldset className={css.group}>
      <legend>{label}</legend>
      {children}
    </fieldset>
  );
}

/** Fields side by side, as many as fit. */
export function Columns({ children }: { children: ReactNode }) {
  return <div className={css.columns}>{children}</div>;
}
