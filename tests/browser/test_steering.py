from playwright.sync_api import expect

from harness.look import check_look
from harness.scripts import run, say


def test_send_now_by_mouse_and_by_keyboard_puts_the_message_where_the_agent_got_it(
    lab, panel, model
):
    prompt = model.script([*say("Splitting at random."), *run("true")], say("Now by time."))
    panel.send(prompt)
    expect(panel.approval).to_be_visible()
    queue = panel.root.get_by_role("region", name="Queue")
    on_its_way = queue.get_by_role("status")

    panel.send("Wait, split by time")
    queue.get_by_role("button", name="Send now").click()
    expect(on_its_way).to_have_text(
        "Goes to the agent once you have answered itWait, split by time"
    )
    expect(panel.message).to_be_focused()
    panel.send("And keep the last month\nas the test set")
    panel.button("Edit queued message").focus()
    check_look(panel)
    lab.page.keyboard.press("Shift+Tab")
    expect(panel.button("Send now")).to_be_focused()
    lab.page.keyboard.press("Enter")
    expect(on_its_way).to_contain_text("And keep the last month")
    lab.reload()
    expect(on_its_way).to_contain_text("And keep the last month")
    expect(queue.get_by_role("button")).to_have_count(0)

    panel.button("Allow once").click()
    expect(panel.said("Now by time.")).to_be_visible()
    expect(queue).to_be_hidden()
    in_order = [prompt, "Splitting at random.", "Wait, split", "And keep", "Now by time."]
    expect(panel.said("")).to_contain_text(in_order)
    expect(panel.log.get_by_role("article")).to_have_count(1)
    panel.wait_until_idle()
    check_look(panel)

    panel.message.press("ArrowUp")
    expect(panel.message).to_have_value("And keep the last month\nas the test set")
    panel.send("And keep the last week")
    expect(panel.log.get_by_role("article")).to_have_count(2)
    panel.wait_until_idle()
    heard = model.heard("And keep the last week")
    assert (heard.count("Wait, split by time"), heard.count("last month")) == (1, 0)
