const list = document.querySelector("main");
const inInputOrder = [...list.children];
const directions = { input: 0, highest: -1, lowest: 1 };

document.getElementById("order").addEventListener("change", (event) => {
  const direction = directions[event.target.value];
  const sorted = [...inInputOrder].sort((a, b) => direction * (a.dataset.score - b.dataset.score));
  for (const item of sorted) list.append(item);
});
