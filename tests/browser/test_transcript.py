import re

from playwright.sync_api import expect

from harness.lab import Lab
from harness.scripts import HangUpOnce, ask, call, delegate, run, say


def test_work_boxes_stand_between_prose_and_fold_unless_the_user_says_otherwise(lab, panel, model):
    thinking, writing = model.pause(), model.pause()
    (lab.folder / "a.txt").write_text("one\n")
    read = call("Read", file_path=str(lab.folder / "a.txt"))
    panel.send(
        model.script(
            [{"thinking": ["First pass.\n" * 40, thinking]}, *read],
            [{"thinking": "Second pass."}, *say("Between."), *run("echo printed")],
            say("After ", writing, "all."),
        )
    )
    working = panel.button(re.compile(r"^Working 0:(0[1-9]|[1-5]\d)$"))
    expect(working).to_have_attribute("aria-expanded", "true")
    assert working.locator("..").bounding_box()["height"] < 260
    thinking.set()

    first = panel.button(re.compile(r"^Worked for \d+s · 3 steps$"))
    expect(first).to_have_attribute("aria-expanded", "false")
    waiting = panel.button("Waiting on you")
    waiting.click()
    waiting.click()
    panel.button("Allow once").click()
    expect(panel.log).to_contain_text("After")
    writing.set()
    panel.wait_until_idle()
    second = panel.button(re.compile(r"^Worked for \d+s · 1 step$"))
    expect(second).to_have_attribute("aria-expanded", "true")

    first.click()
    order = "First pass.*Read a.txt.*Second pass.*Between.*Run echo printed.*printed.*After all."
    expect(panel.log).to_contain_text(re.compile(order, re.S))
    expect(panel.log).to_contain_text(re.compile(r"claude-\S+ · API key · \$0\.\d\d"))

    lab.reload()
    expect(second).to_have_attribute("aria-expanded", "false")


def test_each_kind_of_call_shows_its_own_result(lab, panel, model):
    path = str(lab.folder / "notes.txt")
    inner = model.script(call("Read", file_path=path), say("The inner report."))
    panel.send(
        model.script(
            call("Write", file_path=path, content="old\n"),
            call("Edit", file_path=path, old_string="old", new_string="new"),
            call("TaskCreate", subject="Clean", description="x"),
            call("TaskCreate", subject="Plot", description="x"),
            call("TaskUpdate", taskId="1", status="completed"),
            delegate(inner, run_in_background=False),
            run("ls missing"),
            run("ls -l"),
            run("rm notes.txt"),
        )
    )
    panel.button("Allow for this chat").click()
    expect(panel.approval).to_contain_text("rm notes.txt")
    panel.approval.get_by_role("textbox").fill("keep it")
    panel.button("Deny").click()
    panel.wait_until_idle()
    panel.button(re.compile("9 steps")).click()

    def row(text):
        return panel.log.get_by_role("listitem").filter(has_text=text).first

    expect(row("Edit notes.txt").get_by_role("figure", name="Changes")).to_contain_text("-old+new")
    expect(row("Update to-dos").get_by_role("img", name="Done").locator("..")).to_have_text("Clean")
    expect(row("Update to-dos").get_by_role("img", name="To do").locator("..")).to_have_text("Plot")
    expect(row("Sub-agent").get_by_role("listitem")).to_contain_text(["Read", "The inner report."])
    expect(row("ls missing").get_by_role("img", name="Failed")).to_be_visible()
    expect(row("ls missing")).to_contain_text("No such file")
    expect(row("ls -l").get_by_role("img", name="Succeeded")).to_be_visible()
    expect(row("rm notes.txt").get_by_role("img", name="Rejected")).to_be_visible()
    expect(row("rm notes.txt")).to_contain_text("Denied: keep it")
    row("Edit notes.txt").get_by_role("button", name="Raw input and output").click()
    expect(panel.log.get_by_role("figure", name="Input")).to_contain_text('"old_string": "old"')


def test_requests_survive_a_reload_and_are_answered_once_across_tabs(context, lab, panel, model):
    prompt = model.script(
        run("true"),
        ask("Which colours?", "Red", "Blue", multiple=True),
        ask("Which size?", "Small", "Large"),
    )
    panel.send(prompt)
    expect(panel.approval).to_be_visible()
    other = Lab(context, lab.server, lab.folder).open().sidebar()
    other.button("Allow once").click()
    expect(panel.approval).to_be_hidden()

    lab.reload()
    expect(panel.button("Answer")).to_be_disabled()
    panel.root.get_by_role("checkbox", name="Blue").check()
    panel.root.get_by_role("textbox", name="Your own answer").fill("Ochre")
    panel.button("Answer").click()
    other.root.get_by_role("radio", name="Large").check()
    other.button("Answer").click()
    panel.wait_until_idle()
    expect(panel.log).to_contain_text("Blue, Ochre")
    assert re.search("Blue, Ochre.*Large", model.heard(prompt))


RICH = r"""
| a | b |
| - | - |
| 1 | 2 |

It costs $5 or $10, and $x^2$ is maths.

$$
\sum_i i
$$

```python
def f(): return "<b>"
```

See `data.csv`, [the notes](my%20notes.md:3) and `absent.csv`.
"""
# The button says so only for a moment, which a slow test would miss.
WATCH_FOR_COPIED = """button => new MutationObserver(() => {
  window.saidCopied ||= button.ariaLabel === "Copied";
}).observe(button, { attributes: true })"""


def test_markdown_has_tables_maths_code_and_paths_that_open(lab, panel, model):
    (lab.folder / "data.csv").write_text("a\n1\n")
    (lab.folder / "my notes.md").write_text("notes")
    panel.ask(model.script(say(RICH, delay=0.005)))
    expect(panel.log.get_by_role("cell")).to_have_text(["1", "2"])
    expect(panel.log).to_contain_text("It costs $5 or $10, and")
    expect(panel.log.locator(".katex annotation")).to_have_text(["x^2", r"\sum_i i"])
    expect(panel.log.locator(".hljs-keyword").first).to_have_text("def")
    panel.button("Copy").evaluate(WATCH_FOR_COPIED)
    panel.button("Copy").click()
    lab.page.wait_for_function("window.saidCopied")
    assert lab.page.evaluate("navigator.clipboard.readText()") == 'def f(): return "<b>"'

    for link, name in [("data.csv", "data.csv"), ("the notes", "my notes.md")]:
        panel.button(link).click()
        expect(lab.page.locator(".lm-DockPanel-tabBar").get_by_text(name)).to_be_visible()
    expect(panel.button("absent.csv")).to_have_count(0)


def test_nothing_that_a_model_or_a_tool_wrote_runs_or_loads(lab, panel, model):
    bait = f"{lab.server.url}bait"
    html = f'<img src="{bait}" onerror="window.ran=1"><script>window.ran=1</script>'
    reply = (
        f"{html}\n\n[click](javascript:window.ran=1) [data](data:text/html,x) ![pixel]({bait})\n\n"
        rf"$\href{{javascript:window.ran=1}}{{x}}$ $\includegraphics{{{bait}}}$ <iframe src={bait}>"
    )
    requested = []
    lab.page.on("request", lambda request: requested.append(request.url))
    panel.root.get_by_text("Don't ask").click()
    panel.ask(f"{html} {model.script(run(f'echo {html!r}'), say(reply))}")
    panel.button(re.compile("Worked for")).click()
    expect(panel.log.locator(".katex")).to_have_count(2)
    expect(panel.log.get_by_role("figure", name="Output")).to_have_text(html)
    panel.log.get_by_text("click").click()

    expect(panel.root.locator("img, script, iframe, [onerror]")).to_have_count(0)
    expect(panel.log.locator("a:not([href^='http:'])")).to_have_count(0)
    expect(panel.log.get_by_role("link", name="Image: pixel")).to_be_visible()
    assert lab.page.evaluate("window.ran") is None
    assert bait not in requested
    assert all(url.startswith(lab.server.url) for url in requested)


def test_the_view_follows_only_a_reader_at_the_bottom(panel, model):
    def paragraphs(name):
        return "".join(f"{name} {number}\n\n" for number in range(60))

    second, third = model.pause(), model.pause()
    panel.send(model.script(say(paragraphs("A"), second, paragraphs("B"), third, paragraphs("C"))))
    expect(panel.log.get_by_text("A 59")).to_be_in_viewport()
    panel.log.hover()
    panel.page.mouse.wheel(0, -5000)
    expect(panel.log.get_by_text("A 0")).to_be_in_viewport()
    second.set()
    expect(panel.log.get_by_text("B 59")).to_be_attached()
    expect(panel.log.get_by_text("A 0")).to_be_in_viewport()
    panel.button("Jump to the latest").click()
    third.set()
    expect(panel.log.get_by_text("C 59")).to_be_in_viewport()


def test_a_failure_keeps_the_text_says_what_to_do_and_try_again_works(panel, model):
    # The first retry is held, since the notice goes when the last one fails.
    retry = model.pause()
    prompt = model.script(
        say("So far so good.") + call("Glob", pattern="*"),
        {"status": 529, "times": 1},
        {"silent_until": retry},
    )
    panel.send(prompt)
    expect(panel.log).to_contain_text("The service is busy (529). Retrying")
    model.scripts[prompt][-1] = {"status": 529}
    retry.set()
    expect(panel.log).to_contain_text(re.compile("So far so good.*Failed.*Try again in a", re.S))
    model.scripts["Try again."] = [say("Better now.")]
    panel.button("Try again").click()
    expect(panel.log).to_contain_text("Better now.")
    assert model.heard(prompt).count(prompt) == 1


def test_a_reply_that_is_said_anew_after_a_broken_stream_shows_once(panel, model):
    panel.ask(model.script(say("First half, ", HangUpOnce(), "second half.")))
    expect(panel.log.get_by_role("paragraph")).to_have_text(["First half, second half."])


def test_a_double_click_neither_stops_the_turn_nor_allows_the_next_command(lab, panel, model):
    def click_again():
        lab.page.mouse.down(click_count=2)
        lab.page.mouse.up(click_count=2)

    panel.message.fill(model.script(say("Long.\n\n" * 60) + run("touch one") + run("touch two")))
    panel.button("Send").click()
    expect(panel.button("Stop")).to_be_visible()
    click_again()
    panel.button("Allow once").click()
    expect(panel.approval).to_contain_text("touch two")
    panel.button("Allow once").hover()
    click_again()
    panel.button("Deny").click()
    panel.wait_until_idle()
    assert [path.name for path in lab.folder.iterdir()] == ["one"]
