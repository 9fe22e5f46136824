"""Totals of invoices."""

TAX_RATE = 0.2


def subtotal(lines):
    return sum(line["price"] for line in lines)


def total(lines):
    return round(subtotal(lines) * (1 + TAX_RATE), 2)
