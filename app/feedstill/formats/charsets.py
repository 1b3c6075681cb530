from feedstill.formats.text import decode, label_of


def decode_download(body: bytes, content_type: str = "") -> str:
    return decode(body, label_of(body, content_type))
