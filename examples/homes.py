"""Prints the README's table of made-up homes as CSV, with a tenth of its cells empty."""

import random

AREAS = {"flat": 55, "terrace": 95, "detached": 160}
GARDENS = {"flat": 0.05, "terrace": 0.9, "detached": 1}
RATES = {"centre": 5200, "harbour": 3800, "hills": 2700}

rng = random.Random(0)
print("type,district,rooms,area,garden,price")
for _ in range(600):
    kind, district = rng.choice(list(AREAS)), rng.choice(list(RATES))
    area = AREAS[kind] * rng.lognormvariate(0, 0.15)
    rooms = max(1, round(rng.gauss(area / 28, 0.3)))
    garden = "yes" if rng.random() < GARDENS[kind] else "no"
    thousands = area * RATES[district] * rng.lognormvariate(0, 0.07) / 1000
    row = [kind, district, str(rooms), f"{area:.1f}", garden, f"{thousands:.1f}"]
    print(",".join("" if rng.random() < 0.1 else cell for cell in row))
