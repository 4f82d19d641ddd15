"""The text of a screenshot or a PDF."""

import csv
import io
import shutil
import subprocess
import sys
from functools import cache
from typing import Any

from bot.media.models import MediaError, MissingExtraError, optional

SECONDS = 30
MOST_PIXELS = 25_000_000
MOST_PAGES = 30
SURE = 55  # Tesseract's confidence in a word, out of 100


@cache
def _languages(program: str) -> str:
    installed = subprocess.run([program, "--list-langs"], capture_output=True, text=True, check=False).stdout.split()
    return "+".join(language for language in ("nld", "eng", "deu") if language in installed) or "eng"


def _run(command: list[str], content: bytes, what: str) -> str:
    try:
        done = subprocess.run(
            command, input=content, capture_output=True, timeout=SECONDS, check=True, env={"OMP_THREAD_LIMIT": "1"}
        )
    except subprocess.TimeoutExpired:
        raise MediaError(f"Reading the {what} took more than {SECONDS} seconds.") from None
    except subprocess.CalledProcessError:
        raise MediaError(f"The file is not a readable {what}.") from None
    return done.stdout.decode(errors="replace")


def picture_lines(content: bytes) -> list[str]:
    """Each label on a line of its own."""
    images, filters, operations = (
        optional(f"PIL.{name}", "documents") for name in ("Image", "ImageFilter", "ImageChops")
    )
    program = shutil.which("tesseract")
    if program is None:
        raise MissingExtraError("This needs Tesseract: apt install tesseract-ocr tesseract-ocr-nld tesseract-ocr-deu.")
    try:
        image = images.open(io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP"))
        if image.width * image.height > MOST_PIXELS:
            raise MediaError(f"The picture has more than {MOST_PIXELS // 1_000_000} megapixels.")
        grey = image.convert("L")
    except OSError, ValueError, SyntaxError, images.DecompressionBombError:
        raise MediaError("The file is not a PNG, JPEG, GIF or WebP picture.") from None
    # A screen has light text on dark buttons beside dark text on light. Its distance from the background reads both.
    scale = 1 if grey.width * grey.height > 3_000_000 else 3
    small = grey.reduce(2) if min(grey.size) > 2 else grey
    background = small.filter(filters.MedianFilter(9)).resize((grey.width * scale, grey.height * scale))
    ink = operations.difference(grey.resize(background.size, images.Resampling.LANCZOS), background)
    operations.invert(ink.point(lambda value: min(value * 2, 255))).save(prepared := io.BytesIO(), "PPM")
    table = _run(
        [program, "stdin", "stdout", "-l", _languages(program), "--psm", "11", "tsv"], prepared.getvalue(), "picture"
    )
    return _labels(
        [
            row
            for row in csv.DictReader(io.StringIO(table), delimiter="\t", quoting=csv.QUOTE_NONE)
            if (row["text"] or "").strip() and float(row["conf"]) >= SURE
        ]
    )


def _labels(words: list[dict[str, Any]]) -> list[str]:
    lines: list[str] = []
    for previous, word in zip([None, *words], words, strict=False):
        is_same_line = previous and all(previous[key] == word[key] for key in ("block_num", "par_num", "line_num"))
        if (
            previous
            and is_same_line
            and int(word["left"]) - int(previous["left"]) - int(previous["width"])
            < max(int(word["height"]), int(previous["height"]))
        ):
            lines[-1] += " " + word["text"]
        else:
            lines.append(word["text"])
    # The edge of a button or field reads as a bracket or a bar.
    return [label for line in lines if len(label := line.strip("|[]_—= ")) > 1]


def pdf_text(content: bytes) -> str:
    """In a process of its own, which is the only way to put a time limit on a parser."""
    optional("pdfplumber", "documents")
    return _run([sys.executable, "-P", "-X", "utf8", "-m", __name__], content, "PDF").strip()


def _print_pdf() -> None:
    with optional("pdfplumber", "documents").open(io.BytesIO(sys.stdin.buffer.read())) as document:
        for page in document.pages[:MOST_PAGES]:
            tables, outside = page.find_tables(), page
            for table in tables:
                outside = outside.outside_bbox(table.bbox, strict=False)
            print(outside.extract_text())
            for row in (row for table in tables for row in table.extract()):
                print(" | ".join(" ".join((cell or "").split()) for cell in row))


if __name__ == "__main__":
    _print_pdf()
