import base64

from playwright.sync_api import expect

from harness.lab import Lab
from harness.scripts import PNG, say

BRING = """(target, [kind, name, base64, texts]) => {
  const data = new DataTransfer();
  data.items.add(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name));
  for (const [type, text] of Object.entries(texts)) data.setData(type, text);
  const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
  target.dispatchEvent(new (kind === "paste" ? ClipboardEvent : DragEvent)(kind, options));
}"""


def bring(target, kind, name, content, texts=None):
    target.evaluate(BRING, [kind, name, base64.b64encode(content).decode(), texts or {}])


def test_files_come_by_paste_by_drop_and_from_labs_file_browser(lab, panel, model):
    (lab.folder / "-résumé 1.csv").write_text("from,lab")
    lab.command("filebrowser:refresh")
    bring(panel.message, "paste", "cells.png", PNG, {"text/plain": "1", "text/html": "<td>1"})
    bring(panel.message, "paste", "plot.png", PNG)
    expect(panel.root.get_by_role("listitem").locator("img")).to_be_visible()
    bring(panel.log, "drop", "dropped.txt", b"dropped")
    expect(panel.button("Remove dropped.txt")).to_be_visible()
    item = lab.page.locator(".jp-DirListing-item", has_text="résumé")
    item.click()
    item.hover()
    lab.page.mouse.down()
    box = panel.log.bounding_box()
    lab.page.mouse.move(box["x"] + 100, box["y"] + 100, steps=10)
    expect(panel.root).to_contain_text("Drop to attach")
    lab.page.mouse.up()
    names = ["plot.png", "dropped.txt", "-résumé 1.csv"]
    expect(panel.root.get_by_role("listitem")).to_have_text(names)
    expect(panel.root.get_by_role("progressbar")).to_have_count(0)

    lab.reload()
    expect(panel.root.get_by_role("listitem")).to_have_text(names)
    prompt = model.script(say("Got them."))
    panel.ask(prompt)
    expect(panel.log.get_by_role("listitem")).to_have_text(names)
    assert base64.b64encode(PNG).decode() in model.heard(prompt)
    with lab.page.expect_download() as saved:
        panel.button("Download -résumé 1.csv").click()
    assert saved.value.path().read_text() == "from,lab"


def test_a_refused_file_names_the_limit_and_the_draft_stays(lab, panel):
    alert = panel.root.get_by_role("alert")
    picker = panel.root.locator("input[multiple]")
    panel.message.fill("my words")
    with (lab.folder / "large.bin").open("wb") as large:
        large.truncate(25 * 2**20 + 1)
    picker.set_input_files(lab.folder / "large.bin")
    expect(alert).to_contain_text("at most 25 MB")

    with lab.holding("**/attachments?*") as held:
        bring(panel.log, "drop", "broken.txt", b"1")
    expect(panel.root.get_by_role("progressbar")).to_be_visible()
    expect(panel.button("Send")).to_be_disabled()
    held[0].abort()
    expect(alert).to_contain_text("“broken.txt” was not attached. The upload broke off")

    panel.attach({f"{number}.txt": b"1" for number in range(13)})
    expect(alert).to_contain_text("“12.txt” was not attached. A message can have at most 12")
    expect(panel.root.get_by_role("listitem")).to_have_count(12)
    expect(panel.message).to_have_value("my words")


def test_html_and_svg_attachments_run_and_load_nothing(lab, panel, model, server):
    bait = f"<script>window.ran = true</script><image href='{server.url}bait'/>"
    svg = f"<svg xmlns='http://www.w3.org/2000/svg'>{bait}</svg>".encode()
    fetched = []
    lab.page.on("request", lambda request: fetched.append(request.url))
    panel.attach({"page.html": bait.encode(), "picture.svg": svg, "liar.png": svg})
    panel.ask(model.script(say("Seen.")))
    with lab.page.expect_download():
        panel.button("Download picture.svg").click()
    expect(panel.log.locator("img")).to_have_count(0)
    assert lab.page.evaluate("window.ran") is None
    assert [url for url in fetched if "bait" in url] == []


def test_two_tabs_with_clocks_an_hour_apart_queue_a_message_each(new_context, server, model, chat):
    pause = model.pause()
    chat.send(model.script(say("Working ", pause, "on")))
    panels = []
    for hours in (1, 0):
        context = new_context()
        context.add_init_script(
            f"{{ const {{ now }} = Date; Date.now = () => now() + {hours} * 36e5 }}"
        )
        panels.append(Lab(context, server).open().sidebar())
        panels[-1].open_chat(chat)
    ahead, behind = panels
    ahead.attach({"first.csv": b"1"})
    ahead.send("from-ahead")
    expect(behind.root.get_by_role("region", name="Queue")).to_contain_text("from-ahead1 file")
    prompt = model.script(say("Both done."))
    behind.send(prompt)
    expect(ahead.root.get_by_role("region", name="Queue")).to_contain_text(prompt)
    pause.set()
    for panel in panels:
        expect(panel.log).to_contain_text("Both done.")
        expect(panel.said("from-ahead")).to_have_text(f"from-ahead\n\n{prompt}first.csv")
    heard = model.heard(prompt)
    assert (heard.count("from-ahead"), heard.count(prompt), "first.csv" in heard) == (1, 1, True)
