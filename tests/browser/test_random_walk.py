"""After any run of clicks, the study and the controls are what the person made them."""

import random
import re
from collections import Counter
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

import densitylib as dl
from densitylib.sharing.address import from_query
from densitylib.tables.reading import ReadOptions
from densitylib.ui.shell.page import PAGES
from densitylib.ui.shell.table import Table, Upload, sample_table
from tests import driving
from tests.browser.walk import (
    BY_LABEL,
    CONTROLS,
    ITEMS,
    JOINT,
    LAB,
    NAMES,
    SAMPLE,
    UPLOADS,
    RegistryEntry,
)

ACTIONS = 180
FILES = {name: frame.to_csv(index=False).encode() for name, frame in UPLOADS.items()}
TABLES = {name: Table.read(Upload(name, FILES[name]), ReadOptions()) for name in FILES}
TITLES = [title for title, _ in PAGES.values()]


class Walker:
    def __init__(self, page, seed):
        self.page, self.random, self.model = page, random.Random(seed), RegistryEntry()
        self.panel, self.loaded, self.done = None, set(), []

    # The browser

    def widget(self, control):
        page, label = self.page, control.label.format(**NAMES[self.model.table])
        if control.kind == "tab":
            return page.get_by_role("tablist")
        kind = {"toggle": "Checkbox", "text": "TextInput", "number": "NumberInput"}
        kind |= {"select": "Selectbox", "radio": "Radio", "list": "MultiSelect"}
        named = page.get_by_test_id("stWidgetLabel").get_by_text(label, exact=True)
        return page.get_by_test_id(f"st{kind[control.kind]}").filter(has=named, visible=True)

    def read(self, control):
        widget = self.widget(control)
        widget.wait_for()  # its code is loaded when it is first shown
        if control.kind == "toggle":
            return widget.locator("input").is_checked()
        if control.kind == "tab":
            return widget.get_by_role("tab", selected=True).inner_text()
        if control.kind == "radio":
            return "".join(widget.locator("label:has(input:checked)").all_inner_texts())
        if control.kind == "list":
            tags = widget.get_by_role("button", name="Remove ").all()
            names = (tag.get_attribute("aria-label").removeprefix("Remove ") for tag in tags)
            return tuple(name.partition(" (")[0] for name in names)
        return widget.locator("input").input_value()

    def write(self, control, value):
        widget = self.widget(control)
        if control.kind == "toggle":
            widget.get_by_test_id("stWidgetLabel").click()
        elif control.kind in ("tab", "radio"):
            widget.get_by_text(value, exact=True).click()
        elif control.kind in ("text", "number"):
            widget.locator("input").fill(value)
            widget.locator("input").press("Enter")
        elif control.kind == "list" and value in self.read(control):
            widget.get_by_role("button", name=f"Remove {value}").click()
        else:
            widget.locator("input").click()
            widget.locator("input").fill(value)
            self.page.get_by_role(
                "option", name=re.compile(rf"^{re.escape(value)}( \(\d+\))?$")
            ).click()
        driving.settle(self.page)
        if self.page.get_by_role("listbox").count():
            self.page.keyboard.press("Tab")

    def panel_button(self, name):
        return self.page.get_by_test_id("stPopoverButton").filter(has_text=name, visible=True)

    def show_panel(self, name):
        body = self.page.get_by_test_id("stPopoverBody").filter(visible=True)
        if name != self.panel:
            while body.count():
                self.page.get_by_role("heading", level=1).click()
                self.page.wait_for_timeout(100)
            if name:
                self.panel_button(name).click()
                expect(body).to_be_visible()
        self.panel = name

    def give_the_file(self):
        """After a reload, an upload's address waits for its file."""
        model = self.model
        if model.table != SAMPLE and model.table not in self.loaded:
            if model.page == "Lab":
                expect(self.page.locator(".js-plotly-plot").first).to_be_visible()
                self.go_to("Data")
            self.send(model.table)

    def send(self, name):
        driving.upload(self.page, name, FILES[name])
        self.loaded.add(name)

    # Actions, on the browser and the model alike

    def go_to(self, title=None):
        visits = Counter(page for _, page, _ in self.done)
        others = [own for own in TITLES if own != self.model.page]
        rarest = min(others, key=visits.__getitem__)
        title = title or self.random.choice([rarest, rarest, others[0]])
        self.show_panel(None)
        driving.go_to(self.page, title)
        self.model.remember()
        self.model.page = title

    def change(self, control=None):
        model = self.model
        control = control or self.random.choice(self.present())
        self.show_panel(control.panel)
        shown, options = self.read(control), list(control.choices(model.table))
        if control.label == "Levels shown alone":
            options = [level for level in options if level in model.levels()]
        value = self.random.choice([own for own in options if own != shown] or [None])
        if value is None:
            return
        self.write(control, value)
        if control.kind == "list":
            hidden = [own for own in model.shown(control.label) or () if own not in shown]
            kept = [own for own in shown if own != value]
            value = (*kept, *[value] * (value not in shown), *hidden)
        model.set(control, value)

    def open_or_close(self):
        panels = sorted({control.panel for control in self.present() if control.panel})
        self.show_panel(None if self.panel or not panels else self.random.choice(panels))

    def remove_item(self):
        self.show_panel(None)
        if items := self.model.items(self.columns_shown() or []):
            at = self.random.randrange(len(items))
            self.items().nth(at).click()
            driving.settle(self.page)
            self.model.remember()
            self.model.forget(*ITEMS[items[at][0]], column=items[at][1])

    def switch_table(self):
        if self.model.page != "Data":
            self.go_to("Data")
        self.show_panel(None)
        visits = Counter(table for *_, table in self.done)
        name = min((own for own in NAMES if own != self.model.table), key=visits.__getitem__)
        if name == SAMPLE or (name in self.loaded and self.random.random() < 0.5):
            self.page.get_by_role("combobox", name="Table or sample").click()
            self.page.get_by_role("option", name=name, exact=True).click()
            driving.settle(self.page)
        else:
            self.send(name)
        self.model.remember()
        self.model.table = name

    def reload(self):
        self.page.reload()
        driving.settle(self.page)
        self.model.reload()
        self.panel, self.loaded = None, set()
        self.give_the_file()

    def back(self):
        if self.model.history:
            self.show_panel(None)
            self.page.go_back()
            self.model.back()
            expect(self.page).to_have_title(f"{self.model.page} · Density Lab")
            driving.settle(self.page)
            self.give_the_file()

    def step(self):
        question = self.model.page == "Data" and self.model.next_question()
        odds = {self.change: 10, self.go_to: 6, self.open_or_close: 2, self.back: 2}
        odds |= {self.switch_table: 1.2, self.reload: 1, self.remove_item: 0.7}
        (action,) = self.random.choices(list(odds), list(odds.values()))
        self.change(question) if question else action()
        self.done.append(
            ("change" if question else action.__name__, self.model.page, self.model.table)
        )

    # What should be so

    def present(self):
        """The controls on this page. Those that follow a fit are missing while it is declined."""
        model = self.model
        always = ("Data", "Lab", JOINT)

        def is_there(control):
            if control.needs and not model.is_set(control.needs):
                return False
            if control.label == "Column":
                return True
            if model.page == "Groups" and len(model.levels()) < 2 + bool(control.panel):
                return False
            return not model.next_question() or (
                model.page in always and control.label != "Log axis"
            )

        return [own for own in CONTROLS if model.page in own.pages and is_there(own)]

    def items(self):
        return self.page.locator("[class*=st-key-in_effect] button").filter(visible=True)

    def columns_shown(self):
        return self.model.joint_columns() if self.model.page == JOINT else [self.model.column]

    def check_controls(self):
        model = self.model
        for control in self.present():
            expected = model.shown(control.label)
            if control.label == "Levels shown alone":
                expected = tuple(level for level in expected if level in model.levels())
            if control.panel in (None, self.panel) and expected is not None:
                assert self.read(control) == expected, control.label
        if (columns := self.columns_shown()) is not None:
            listed = [text.split()[0].rstrip(":") for text in self.items().all_inner_texts()]
            assert listed == [word for word, _ in model.items(columns)]
        heading = self.page.get_by_test_id("stMain").get_by_test_id("stText").first.inner_text()
        assert heading.endswith(model.table + ", filtered" * model.is_set("{label}"))
        if model.page == "Data" and model.table != SAMPLE and not model.next_question():
            rows = UPLOADS[model.table].site.isin(model.levels()).sum()
            assert self.page.get_by_text(re.compile(rf"Rows used {rows}\b")).count() == 1

    def check_study(self):
        """The address holds what the model does, and nothing else."""
        model, table = self.model, TABLES.get(self.model.table) or sample_table("penguins")
        query = dict(parse_qsl(urlsplit(self.page.url).query, keep_blank_values=True))
        expected = {"sample": None if table.upload else "penguins", "column": model.column}
        for (name, column, label), shown in model.chosen.items():
            control = BY_LABEL[label]
            if name in (None, model.table) and label not in ("Filter by", "{label}"):
                stored = shown if control.kind == "list" else control.choices(model.table)[shown]
                owner = ("by_column", column) if column else ("lab",) * (control.owner == LAB)
                _put(expected, (*owner, *control.path), stored)
        levels = model.shown("{label}")
        expected["filters"] = [
            {"column": own, "levels": levels} for own in model.shown("Filter by")
        ]
        studies = from_query(query, table.frame, table.secret), dl.Study(**expected)
        found, wanted = (study.model_dump_json(exclude_defaults=True) for study in studies)
        assert studies[0] == studies[1], f"{found} is not {wanted}"
        assert not (table.upload and re.search("hours|site|north|south|open", self.page.url))


def _put(fields, path, value):
    if (value is not None and value != ()) or path == ("columns",):
        if path[-1] == 0:
            path, value = path[:-1], (value, None)
        for name in path[:-1]:
            fields = fields.setdefault(name, {})
        fields[path[-1]] = value


@pytest.mark.parametrize("seed", [0])
def test_a_random_walk_keeps_the_study_and_the_controls_true(page, dashboard, seed):
    walker = Walker(page, seed)
    page.set_default_timeout(60_000)
    page.goto(dashboard)
    driving.settle(page)
    for _ in range(ACTIONS):
        try:
            walker.step()
            walker.check_study()
            walker.check_controls()
        except Exception as error:
            error.add_note(f"after {len(walker.done)} actions, the last being {walker.done[-6:]}")
            raise
    actions, pages, tables = map(set, zip(*walker.done, strict=True))
    assert (len(actions), pages, tables) == (7, set(TITLES), set(NAMES))
