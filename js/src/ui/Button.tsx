import type { ComponentProps } from "react";
import { Icon, type IconName } from "./Icon";
import css from "./paddockUi.module.css";

type Props = ComponentProps<"button"> & { look?: "primary" | "plain" | "quiet" };

export function Button({ look = "plain", ...props }: Props) {
  return <button type="button" className={css.button} data-look={look} {...props} />;
}

export function IconButton({ icon, label, ...props }: Props & { icon: IconName; label: string }) {
  return (
    <Button look="quiet" data-square aria-label={label} title={label} {...props}>
      <Icon name={icon} />
    </Button>
  );
}
