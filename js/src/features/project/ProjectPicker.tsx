import { folderName } from "../../state/folders";
import { useFolder, usePanel, useServer, useView } from "../../state/hooks";
import { Picker } from "../../ui/Menu";

/** Where a new chat will work: a folder in view, a project, or scratch. */
export function ProjectPicker() {
  const { view } = usePanel();
  const folder = useFolder();
  const inView = useView((state) => state.foldersInView);
  const projects = Object.values(useServer((state) => state.projects)).map(({ path }) => path);
  const idOf = (path: string | null) => (path === null ? "scratch" : `/${path}`);
  const describe = (path: string | null) => {
    if (path === null) return "No project: a private folder of its own";
    return projects.includes(path) ? `/${path}` : `/${path} becomes a project`;
  };
  return (
    <Picker
      name="Project"
      icon="folder"
      value={folderName(folder)}
      selected={idOf(folder)}
      options={[...new Set([...inView, ...projects.toSorted(), null])].map((path) => ({
        id: idOf(path),
        label: folderName(path),
        detail: describe(path),
        choose: () => view.setState({ pickedFolder: path }),
      }))}
    />
  );
}
