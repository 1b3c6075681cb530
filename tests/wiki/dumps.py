"""Writes small MediaWiki dumps."""

from xml.sax.saxutils import escape, quoteattr


def revision(text, timestamp="2007-01-01T00:00:00Z"):
    return f"<revision><timestamp>{timestamp}</timestamp><text>{escape(text)}</text></revision>"


def article(title, text, timestamp="2007-01-01T00:00:00Z"):
    return f"<page><title>{escape(title)}</title><ns>0</ns>{revision(text, timestamp)}</page>\n"


def redirect(title, target, timestamp="2007-01-01T00:00:00Z"):
    body = revision(f"#REDIRECT [[{target}]]", timestamp)
    return (
        f"<page><title>{escape(title)}</title><ns>0</ns><redirect title={quoteattr(target)}/>{body}</page>\n"
    )


def dump(*pages, schema="0.11", language="en", siteinfo=""):
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-{schema}/" xml:lang="{language}">\n'
        f"<siteinfo>{siteinfo}</siteinfo>\n{''.join(pages)}</mediawiki>\n"
    ).encode()
