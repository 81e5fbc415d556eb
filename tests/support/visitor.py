"""Someone at the dashboard, in Chromium."""

import re
from pathlib import Path

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
_PATIENCE = 60_000  # milliseconds

expect.set_options(timeout=_PATIENCE)


class Visitor:
    """One tab. What its page does wrong is added to `complaints`."""

    def __init__(self, context, url, complaints):
        self.url, self.context, self.complaints = url, context, complaints
        self.page = page = context.new_page()
        page.set_default_timeout(_PATIENCE)
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda line: "Policy" in line.text and complaints.append(line.text))
        page.on("request", lambda one: one.url.startswith(url) or complaints.append(one.url))
        page.on(
            "dialog", lambda one: complaints.append(one) if one.type == "alert" else one.accept()
        )

    def other_tab(self):
        return Visitor(self.context, self.url, self.complaints)

    def open(self, route):
        self.page.goto(f"{self.url}/#{route}")

    def sign_in(self, token):
        self.enter("Token", token)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, *names):
        for name in names:
            self.button(name).click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def field(self, label):
        """A select's label also holds the text of its options."""
        return self.page.get_by_label(re.compile(f"^{re.escape(label)}")).filter(visible=True)

    def enter(self, label, text):
        self.field(label).fill(text)
        self.page.keyboard.press("Enter")

    def sees(self, text, within="main"):
        expect(self.page.locator(within).first).to_contain_text(text)

    def misses(self, text, within="main"):
        expect(self.page.locator(within).first).not_to_contain_text(text, use_inner_text=True)

    def job_id(self):
        """Of the job whose page is about to open."""
        expect(self.page).to_have_url(found := re.compile(r"#/jobs/(\d+)"))
        return int(found.search(self.page.url)[1])

    def download(self, name):
        with self.page.expect_download() as saved:
            self.press(name)
        return Path(saved.value.path()).read_bytes()

    def copy(self, name):
        self.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.press(name)
        self.sees("Copied", "#toast")
        return self.page.evaluate("navigator.clipboard.readText()")

    def upload(self, name, data):
        file = {"name": name, "mimeType": "text/plain", "buffer": data}
        self.page.locator("input[type=file]").set_input_files(file)

    def drag(self, start, *through):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        for point in through:
            self.page.mouse.move(*point, steps=3)
        self.page.mouse.up()

    def swipe(self, *points):
        """Drag with a finger, which the browser may take for scrolling."""
        session = self.context.new_cdp_session(self.page)
        kinds = ["touchStart", *["touchMove"] * (len(points) - 1)]
        for kind, (x, y) in zip(kinds, points, strict=True):
            touch = {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            session.send("Input.dispatchTouchEvent", touch)
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def square(self, row, column):
        """The middle of a square of the board that is being drawn. Both count from 1."""
        return middle(self.page.get_by_role("button", name=f"Row {row}, column {column}:"))

    def draw(self, *squares):
        self.drag(*(self.square(*square) for square in squares))

    def drawn(self):
        """The letters of the board that is being drawn, row after row."""
        cells = self.page.locator(".board-editor:visible button").all_text_contents()
        return "".join(text or "." for text in cells)

    def point(self, x, y):
        """Where a point of the pictured board, in squares, is on the screen."""
        script = """(stage, [x, y]) => {
            const point = new DOMPoint(x, y).matrixTransform(stage.getScreenCTM());
            return [point.x, point.y];
        }"""
        return self.page.locator(".stage").first.evaluate(script, [x, y])

    def places(self):
        """Where each labelled piece of the board stands."""
        pieces = self.page.locator(".stage .piece:not(.gone)")
        found = pieces.evaluate_all("all => all.map(one => [one.textContent, one.style.transform])")
        return {text: tuple(map(float, re.findall(r"[-\d.]+", at))) for text, at in found}


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
