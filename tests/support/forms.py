"""A page's links and forms, read as a browser with no scripts would."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser


@dataclass
class Form:
    attributes: dict
    values: dict = field(default_factory=dict)
    options: dict = field(default_factory=dict)


class Page(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.links, self.forms, self.words, self._field = [], [], [], None
        self.feed(response.text)

    @property
    def text(self):
        return " ".join("".join(self.words).split())

    def form_with(self, name):
        return next(form.values for form in self.forms if name in form.values)

    def handle_starttag(self, tag, pairs):
        given = dict(pairs)
        name, form = given.get("name"), self.forms[-1] if self.forms else None
        if tag == "a" and "href" in given:
            self.links.append(given["href"])
        elif tag == "form":
            self.forms.append(Form(given))
        elif tag == "input" and name and "disabled" not in given:
            is_ticked = "checked" in given
            if is_ticked or given.get("type") not in ("checkbox", "radio"):
                form.values[name] = given.get("value") or "on" * is_ticked
        elif tag in ("select", "textarea"):
            self._field = name
        elif tag == "option" and self._field:
            self._option = given

    def handle_data(self, data):
        self.words.append(data)
        if self._field and self.lasttag == "textarea":
            self.forms[-1].values[self._field] = re.sub("\r?\n", "\r\n", data.removeprefix("\n"))

    def handle_endtag(self, tag):
        if tag == "option" and self._field:
            form, value = self.forms[-1], self._option.get("value", self.words[-1])
            form.options.setdefault(self._field, []).append(value)
            if "selected" in self._option or self._field not in form.values:
                form.values[self._field] = value
        elif tag in ("select", "textarea"):
            self._field = None
