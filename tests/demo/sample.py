"""A small shop, and a pull request to it with something for each agent to find."""

TITLE = "Add order search and refunds"

INVOICES = '''\
from decimal import Decimal


def invoice_total(order, tax_rates):
    total = Decimal(0)
    for item in order.items:
        price = item.unit_price * item.quantity
        if item.discount:
            price -= price * item.discount / 100
        rate = tax_rates.get(item.category, tax_rates["default"])
        total += price + price * rate / 100
    if order.coupon and total > order.coupon.minimum:
        total -= order.coupon.amount
    if total < order.free_shipping_from:
        total += order.shipping_fee
    return total.quantize(Decimal("0.01"))
'''

VIEWS = '''\
import sqlite3

from flask import Flask, jsonify, request

from shop.billing.invoices import invoice_total
from shop.orders.store import load_order

app = Flask(__name__)
app.config.from_prefixed_env()


@app.get("/total")
def total():
    order = load_order(sqlite3.connect("shop.db"), request.args["id"])
    return jsonify(total=invoice_total(order, app.config["TAX_RATES"]))
'''

STORE = '''\
from shop.billing.invoices import invoice_total


def load_order(db, order_id):
    return db.execute("SELECT * FROM orders WHERE id = ?", (order_id,)).fetchone()


def save_total(db, order, tax_rates):
    total = invoice_total(order, tax_rates)
    db.execute("UPDATE orders SET total = ? WHERE id = ?", (total, order.id))
'''

BASE = {
    "requirements.txt": "flask==3.0.3\n",
    "shop/__init__.py": "",
    "shop/billing/__init__.py": "",
    "shop/billing/invoices.py": INVOICES,
    "shop/orders/__init__.py": "",
    "shop/orders/store.py": STORE,
    "shop/web/__init__.py": "",
    "shop/web/views.py": VIEWS,
}

SEARCH = '''

@app.get("/search")
def search():
    customer = request.args["customer"]
    query = f"SELECT id, total FROM orders WHERE customer = '{customer}'"
    rows = sqlite3.connect("shop.db").execute(query).fetchall()
    return jsonify(orders=rows)


@app.post("/refund")
def refund():
    db = sqlite3.connect("shop.db")
    return jsonify(refund=refund_total(db, request.form["id"], app.config["TAX_RATES"]))
'''

REFUND = '''

def refund_total(db, order_id, tax_rates):
    order = load_order(db, order_id)
''' + INVOICES.partition("tax_rates):\n")[2]

CHANGE = {
    "shop/web/views.py":
        VIEWS.replace("import invoice_total", "import invoice_total, refund_total") + SEARCH,
    "shop/billing/invoices.py":
        INVOICES.replace("from decimal import Decimal\n",
                         "import json\nfrom decimal import Decimal\n\n"
                         "from shop.orders.store import load_order\n") + REFUND,
}
