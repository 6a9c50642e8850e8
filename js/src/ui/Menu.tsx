import type { ReactNode } from "react";
import * as aria from "react-aria-components";
import { Icon, type IconName } from "./Icon";
import css from "./paddockUi.module.css";

export interface Option {
  id: string;
  label: string;
  tag?: string | null;
  detail?: string;
  disabled?: boolean;
  /** Draws a separator above this option. */
  hasSeparator?: boolean;
  choose(): void;
}

interface PickerProps {
  /** What is being picked, such as "Model". */
  name: string;
  /** What the button shows. */
  value: string;
  /** Shown instead of `value`, where the value alone would be unclear. */
  shown?: string;
  selected: string;
  options: Option[];
  icon?: IconName;
  disabled?: boolean;
  empty?: string;
  /** The label of a box that filters the options. */
  search?: string;
  onOpen?(): void;
}

export function Picker({ name, value, selected, options, icon, ...rest }: PickerProps) {
  return (
    <aria.MenuTrigger onOpenChange={(open) => open && rest.onOpen?.()}>
      <aria.Button
        className={css.button}
        data-look="quiet"
        aria-label={`${name}: ${value}`}
        isDisabled={rest.disabled}
      >
        {icon && <Icon name={icon} />}
        <span className={css.clipped}>{rest.shown ?? value}</span>
        <Icon name="expand" />
      </aria.Button>
      <Options options={options} selected={selected} empty={rest.empty} search={rest.search} />
    </aria.MenuTrigger>
  );
}

export function ActionMenu({ name, options }: { name: string; options: Option[] }) {
  return (
    <aria.MenuTrigger>
      <aria.Button className={css.button} data-look="quiet" data-square aria-label={name}>
        <Icon name="more" />
      </aria.Button>
      <Options options={options} />
    </aria.MenuTrigger>
  );
}

function Options(props: {
  options: Option[];
  selected?: string;
  empty?: ReactNode;
  search?: string;
}) {
  const { contains } = aria.useFilter({ sensitivity: "base" });
  return (
    <aria.Popover className={css.popover} offset={4}>
      {props.search ? (
        <aria.Autocomplete filter={contains}>
          <aria.TextField className={css.filter} aria-label={props.search} autoFocus>
            <aria.Input className={css.field} placeholder={props.search} />
          </aria.TextField>
          <Items {...props} />
        </aria.Autocomplete>
      ) : (
        <Items {...props} />
      )}
    </aria.Popover>
  );
}

function Items({ options, selected, empty }: Parameters<typeof Options>[0]) {
  return (
    <aria.Menu
      className={css.menu}
      selectionMode={selected === undefined ? "none" : "single"}
      selectedKeys={selected === undefined ? [] : [selected]}
      renderEmptyState={() => <div className={css.option}>{empty}</div>}
    >
      {options.map(({ id, label, tag, detail, disabled, hasSeparator, choose }) => (
        <aria.MenuItem
          key={id}
          id={id}
          className={css.option}
          textValue={label}
          isDisabled={disabled}
          data-separator={hasSeparator}
          onAction={choose}
        >
          <aria.Text slot="label" className={css.optionLabel}>
            {label} {tag && <span className={css.tag}>{tag}</span>}
            {id === selected && <Icon name="check" />}
          </aria.Text>
          {detail && (
            <aria.Text slot="description" className={css.detail}>
              {detail}
            </aria.Text>
          )}
        </aria.MenuItem>
      ))}
    </aria.Menu>
  );
}
