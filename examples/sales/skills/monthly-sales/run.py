import csv
import json
import sys
from collections import Counter

asked = json.load(sys.stdin)
month, products = asked["month"], Counter()
with open("sales.csv", newline="", encoding="utf-8-sig") as file:
    for row in csv.DictReader(file):
        if row["month"] == month and asked.get("region") in (None, row["region"]):
            products[row["product"]] += int(row["revenue"])

if products:
    data = {"period": month, "total": products.total(), "products": products}
    print(json.dumps({"status": "ok", "data": data, "message": f"{month} brought in {products.total():,}."}))
else:
    print(json.dumps({"status": "error", "message": f"There are no sales for {month}."}))
