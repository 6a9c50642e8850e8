import type { ComponentProps } from "react";
import { Icon, type IconName } from "./Icon";
import css from "./paddockUi.module.css";

type Props = ComponentProps<"button"> & {
  look?: "primary" | "danger" | "plain" | "quiet" | "link";
};

export function Button({ look = "plain", onClick, ...props }: Props) {
  // Ignore the second click of a double click, which may land on a button that has just appeared:
  // Stop after Send, or the next approval's Allow.
  const click: Props["onClick"] = (event) => {
    if (event.detail < 2 || "aria-expanded" in props) onClick?.(event);
  };
  return (
    <button type="button" className={css.button} data-look={look} onClick={click} {...props} />
  );
}

export function IconButton({ icon, label, ...props }: Props & { icon: IconName; label: string }) {
  return (
    <Button look="quiet" data-square aria-label={label} title={label} {...props}>
      <Icon name={icon} />
    </Button>
  );
}
