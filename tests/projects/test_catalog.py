from harness.chat import Chat


def test_the_same_folder_gives_the_same_project_however_it_is_spelled(server):
    folder, project_id = server.project("Été 100% -x/sub")
    (server.root / "shortcut").symlink_to(folder)
    for path in ["Été 100% -x/sub/", "./Été 100% -x//sub", "Été 100% -x/sub/../sub", "shortcut"]:
        project = server.json("POST", "projects", {"path": path})
        assert (project["id"], project["path"]) == (project_id, "Été 100% -x/sub")
    assert project in server.json("GET", "projects")["projects"]


def test_only_the_projects_own_files_are_located(server, chat):
    chat.ask("hello")
    (chat.folder / "a b.csv").touch()
    names = ["a b.csv", str(chat.folder / "a b.csv"), "missing.csv", "..", "/etc/hosts", "x" * 5000]
    found = server.json("POST", f"panel/{chat.path}/locate", {"names": [*names, "a\0"]})["paths"]
    assert found == dict.fromkeys(names[:2], f"{chat.folder.name}/a b.csv")


def test_a_server_shows_the_projects_under_its_own_root(start_server):
    wide = start_server()
    inside, outside, scratch = wide.chat(), wide.chat(), Chat(wide)
    for chat in (inside, outside, scratch):
        chat.ask("hello")
    narrow = start_server(f"--ServerApp.root_dir={inside.folder}")
    assert narrow.json("POST", "projects", {"path": "."})["path"] == ""
    assert [project["path"] for project in narrow.json("GET", "projects")["projects"]] == [""]
    assert {chat["id"] for chat in narrow.json("GET", "chats")["chats"]} == {inside.id, scratch.id}
    assert Chat(narrow, outside.id).try_send("hello").status_code == 404
