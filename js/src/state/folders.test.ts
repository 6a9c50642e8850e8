import { expect, test } from "vitest";
import { projectFolderFor } from "./folders";

test.each([
  ["a/b/c", ["", "a", "a/b"], "a/b"],
  ["a/bc", ["a/b"], "a/bc"],
  ["a", [""], ""],
  ["a", ["a/b"], "a"],
])("the home of %j among %j is %j", (folder, paths, home) => {
  const projects = paths.map((path) => ({ path }));
  expect(projectFolderFor(folder, projects)).toBe(home);
});
