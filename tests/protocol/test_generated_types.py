import runpy


def test_the_typescript_types_are_current(pytestconfig):
    generator = runpy.run_path(str(pytestconfig.rootpath / "scripts/generate_types.py"))
    is_current = generator["TARGET"].read_text(encoding="utf-8") == generator["typescript"]()
    assert is_current, "Run: .venv/bin/python scripts/generate_types.py"
