import { folderName } from "../../state/folders";
import { usePanel, useServer } from "../../state/hooks";
import { closeSheet, type ProjectPage } from "../../state/view";
import { SheetFrame } from "../../ui/SheetFrame";
import { NotesPage } from "./NotesPage";
import css from "./paddockKeeper.module.css";
import { RoutineList } from "./RoutineList";

const PAGES: ProjectPage[] = ["Overview", "Changelog", "Routines"];

export function ProjectSheet({ projectId, page }: { projectId: string | null; page: ProjectPage }) {
  const { view } = usePanel();
  const folder = useServer((state) => state.projects[projectId ?? ""]?.path);
  return (
    <SheetFrame title={folderName(folder ?? null)} close={() => closeSheet(view)}>
      {projectId && (
        <div className={css.pages}>
          {PAGES.map((name) => (
            <button
              key={name}
              type="button"
              aria-current={name === page}
              onClick={() => view.setState({ sheet: { kind: "project", projectId, page: name } })}
            >
              {name}
            </button>
          ))}
        </div>
      )}
      {projectId && page !== "Routines" ? (
        <NotesPage key={page} projectId={projectId} isOverview={page === "Overview"} />
      ) : (
        <RoutineList projectId={projectId} />
      )}
    </SheetFrame>
  );
}
