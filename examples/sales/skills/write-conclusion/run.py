import json
import sys

comparison = json.load(sys.stdin)["comparison"]
change, percent, products = comparison["change"], comparison["percent"], comparison["products"]
trend = f"{'rose' if change > 0 else 'fell'} by {abs(change):,}" if change else "held steady"
share = f" ({percent:+}%)" if percent else ""
text = f"Sales {trend}{share} from {comparison['before']} to {comparison['after']}."
if any(products.values()):
    mover = max(products, key=lambda name: abs(products[name]))
    text += f" The largest change was in {mover} ({products[mover]:+,})."
print(json.dumps({"status": "ok", "data": {"text": text}, "message": text}))
