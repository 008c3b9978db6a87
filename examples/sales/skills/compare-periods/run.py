import json
import sys

asked = json.load(sys.stdin)
before, after = asked["before"], asked["after"]
names = sorted(before["products"] | after["products"])
data = {
    "before": before["period"],
    "after": after["period"],
    "change": after["total"] - before["total"],
    "percent": round(100 * (after["total"] / before["total"] - 1), 1) if before["total"] else None,
    "products": {name: after["products"].get(name, 0) - before["products"].get(name, 0) for name in names},
}
print(json.dumps({"status": "ok", "data": data, "message": f"The change is {data['change']:+,}."}))
