"""Reading the HTML report and the site, as the `visit` fixture opens them."""


def listed(page):
    return page.locator("#vectors .name").all_inner_texts()


def found(page):
    """How many vectors the filters take."""
    return int(page.inner_text("#found").split()[0].replace(",", ""))


def matrix(page, table="#matrix"):
    rows = page.locator(f"{table} tbody tr").all_inner_texts()
    return [" ".join(row.split()) for row in rows]


def open_vector(page, name):
    """Open the first vector whose id holds `name`, and search for it if it is on another page."""
    row = page.locator("#vectors details", has=page.locator(".name", has_text=name)).first
    if not row.count():
        page.fill("#text", name)
    row.locator("summary").click()
    return row


def fields(row):
    """The texts of an opened vector, by their labels."""
    pairs = row.locator(".field").evaluate_all(
        "all => all.map(e => [e.firstChild.textContent, e.querySelector('pre')?.textContent])"
    )
    return dict(pairs)


def off_the_screen(page):
    """The start of each text that reaches past the window's right edge."""
    return page.locator("body *:visible").evaluate_all(
        """all => all
            .filter(e => !e.closest(".aligned pre") && e.getBoundingClientRect().right > innerWidth)
            .map(e => e.textContent.slice(0, 40))"""
    )
