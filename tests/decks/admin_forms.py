"""Posting an admin form as a browser would."""

from html.parser import HTMLParser

from django.urls import reverse


class FormValues(HTMLParser):
    """The values that the fields of a page would submit."""

    def __init__(self, html):
        super().__init__()
        self.values, self.select, self.textarea = {}, None, None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        name, kind = attrs.get("name"), attrs.get("type")
        if tag == "input" and name and kind != "submit":
            if kind != "checkbox" or "checked" in attrs:
                self.values[name] = attrs.get("value", "on" if kind == "checkbox" else "")
        elif tag == "select":
            self.select = name
        elif tag == "option" and self.select:
            if "selected" in attrs or self.select not in self.values:
                self.values[self.select] = attrs["value"]
        elif tag == "textarea":
            self.textarea = name

    def handle_endtag(self, tag):
        if tag == "select":
            self.select = None

    def handle_data(self, data):
        if self.textarea:
            self.values[self.textarea] = data.removeprefix("\n").replace("\n", "\r\n")
            self.textarea = None


def change_address(row):
    return reverse(f"admin:decks_{row._meta.model_name}_change", args=[row.pk])


def shown(response):
    return FormValues(response.text).values


def submit(client, address, changes=(), to=None):
    return client.post(to or address, shown(client.get(address)) | dict(changes))
