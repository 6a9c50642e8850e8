import re

from playwright.sync_api import expect

from harness.chat import new_id
from harness.lab import Lab
from harness.stores import numbered_turns, store_chats, turn


def test_pages_load_as_one_scrolls_and_a_hit_opens_at_its_message(context, server):
    word = f"w{new_id()[:6]}x"
    (chat,) = store_chats(server, [numbered_turns(120, word)])
    panel = Lab(context, server).open().tab()
    panel.open_chat(chat)
    turns = panel.log.get_by_role("article")
    expect(turns).to_have_count(20)
    # The log goes to its end only at the next frame, which would undo an earlier scroll.
    expect(turns.last).to_be_in_viewport()

    with panel.lab.holding("**/page-before?*") as held:
        panel.log.evaluate("log => log.scrollTo(0, 0)")
    place = panel.said(f"{word}100?").bounding_box()
    held[0].continue_()
    expect(turns).to_have_count(40)
    assert abs(panel.said(f"{word}100?").bounding_box()["y"] - place["y"]) < 1

    panel.chats.get_by_role("searchbox").fill(f"{word}30?")
    panel.chats.locator("mark").click()
    expect(panel.said(f"{word}30?")).to_be_focused()
    expect(panel.said(f"{word}30?")).to_be_in_viewport()
    expect(panel.said(f"{word}79?")).to_have_count(0)
    gaps = panel.log.get_by_text("Loading more of the chat")
    while (missing := turns.count()) < 120:
        # The last page may have come since the count, and left no gap.
        gaps.evaluate_all("gaps => gaps[0]?.scrollIntoView({block: 'end'})")
        expect(turns).not_to_have_count(missing)
    numbers = re.findall(rf"{word}(\d+)", panel.log.text_content())
    assert numbers == list(map(str, range(120)))


def test_the_rail_and_the_meter_show_the_context_then_and_now(context, server):
    log = [*turn("early", "small", 20_000), *turn("later", "large", 170_000)]
    amber, red = store_chats(server, [log, turn("full", "huge", 191_000)])
    panel = Lab(context, server).open().tab()
    for chat, level in ((red, "red"), (amber, "amber")):
        panel.open_chat(chat)
        expect(panel.root.get_by_role("meter")).to_have_attribute("data-level", level)
        ring = panel.chats.get_by_role("treeitem", selected=True).get_by_role("img")
        expect(ring).to_have_attribute("data-level", level)
    panel.said("small").hover()
    expect(panel.said("small")).to_contain_text("now20K · 10%")
    panel.said("large").hover()
    expect(panel.said("large").get_by_role("button")).to_have_accessible_name("Fork")

    panel.message.press("ArrowUp")
    expect(panel.message).to_have_value("later")
    expect(panel.root).to_contain_text("≈ 170,002 tokens")
    panel.message.press("Escape")
    expect(panel.message).to_have_value("")
