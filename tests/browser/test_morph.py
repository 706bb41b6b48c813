"""What survives when a part of a page is updated, and what must not."""

import pytest

FORM = """<p>{news}</p>
<details><summary>More</summary>
<div class="long" style="height: 40px; overflow: auto"><p style="height: 400px">{news}</p></div></details>
<form><input name="name"> <input type="checkbox" value="{player}"> <textarea></textarea>
<select><option>a</option><option {selected}>b</option><option>c</option></select> <b>{news}</b></form>
<img src="data:,{player}"> <button data-move="{player}">Go</button>"""


@pytest.fixture
def page(serve, open_browser):
    page = open_browser(serve() + "/start")
    page.evaluate("async () => { window.morph = (await import('/static/morph.js')).morph; }")
    # Safari cannot move an element and keep its state.
    page.evaluate("() => { delete Element.prototype.moveBefore; }")
    return page


def update(page, html):
    page.evaluate("html => morph(document.querySelector('main'), html)", html)


def mark(page, selector):
    page.locator(selector).evaluate_all("nodes => nodes.forEach(node => { node.marked = true; })")


def are_marked(page, selector):
    return page.locator(selector).evaluate_all("nodes => nodes.map(node => node.marked === true)")


def test_what_a_person_did_survives_but_never_passes_to_another_element(page):
    update(page, "")
    update(page, FORM.format(news="one", player="p1", selected=""))
    update(page, FORM.format(news="two", player="p1", selected="selected"))
    assert page.locator("select").input_value() == "b"
    page.locator("summary").click()
    page.locator(".long").evaluate("node => { node.scrollTop = 50; }")
    page.locator("[type=checkbox]").check()
    page.locator("select").select_option("c")
    page.locator("textarea").fill("it has")
    page.locator("[name=name]").fill("Ad")
    mark(page, "main :is(img, button)")

    update(page, FORM.format(news="three", player="p1", selected="selected"))
    page.keyboard.type("a")
    fields = [page.locator(each).input_value() for each in ("[name=name]", "textarea", "select")]
    assert fields == ["Ada", "it has", "c"]
    assert page.locator("[type=checkbox]").is_checked()
    assert page.locator("details[open] .long").evaluate("node => [node.scrollTop, node.textContent]") == [50, "three"]
    assert are_marked(page, "main :is(img, button)") == [True, True]

    update(page, FORM.format(news="three", player="p2", selected="selected"))
    assert not page.locator("[type=checkbox][value=p2]").is_checked()
    assert are_marked(page, "main :is(img, button)") == [False, False]

    update(page, "<p></p>\n<details id='other'><summary>Other</summary></details>")
    assert page.locator("details").evaluate("node => [node.id, node.open]") == ["other", False]


def test_an_open_dialog_keeps_its_message_and_a_list_keeps_its_named_items(page):
    def html(*numbers):
        items = "".join(f"\n<li id='koan-{number}'>{number}</li>" for number in numbers)
        return f"<dialog id='list'><ul>{items}\n</ul></dialog>"

    update(page, html(2, 1))
    page.evaluate("document.getElementById('list').showModal()")
    page.evaluate("async () => (await import('/static/messages.js')).showMessage('Saved.')")
    mark(page, "main li")
    update(page, html(3, 2, 1))
    assert page.locator("dialog:modal #message").inner_text() == "Saved."
    assert page.locator("main li").all_inner_texts() == ["3", "2", "1"]
    assert are_marked(page, "main li") == [False, True, True]
