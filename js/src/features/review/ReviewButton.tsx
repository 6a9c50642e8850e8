import { usePanel, useView } from "../../state/hooks";
import { useOpenChanges } from "../../state/useOpenChanges";
import { useReview } from "../../state/useReview";
import { Button } from "../../ui/Button";
import { counted } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import css from "./paddockReview.module.css";

export function ReviewButton() {
  const { view } = usePanel();
  const { review } = useReview();
  const openChanges = useOpenChanges();
  const isOpen = useView((state) => state.sheet?.kind === "review");
  if (!review?.is_repository) return null;
  const toggle = () => (isOpen ? view.setState({ sheet: null, drawerOpen: false }) : openChanges());
  return (
    <Button
      look="quiet"
      aria-label={`Review ${review.count}`}
      aria-expanded={isOpen}
      title={`Review ${counted(review.count, "uncommitted file")}`}
      onClick={toggle}
    >
      <span className={css.word}>Review</span>
      <span className={css.sign}>
        <Icon name="difference" />
      </span>
      <span className={css.count}>{review.count}</span>
    </Button>
  );
}
