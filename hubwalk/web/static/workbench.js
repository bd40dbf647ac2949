// What every view has: keys that press a button, and forms that apply themselves.
"use strict";

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox], [type=range]), select");
  if ((isTyping && event.key !== "Escape") || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const key = event.key.toLowerCase();
  const target = [...document.querySelectorAll("[data-key]")].find(
    (it) => it.dataset.key.toLowerCase() === key,
  );
  if (!target) return;
  event.preventDefault();
  if (target.matches("input")) target.select();
  else target.click();
});

addEventListener("change", ({ target }) => {
  if (target.form?.matches("[data-auto]") && !target.matches("[data-own]")) target.form.submit();
});

// A page that Back restores must show the choices that it was made with.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && document.querySelector("[data-auto]")) location.reload();
});

addEventListener("click", ({ target }) => {
  if (target.matches("[data-back]")) history.back();
});

// A second key, pressed before the next page has come, would answer for the page just answered.
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (event.timeStamp < (event.target.busyUntil ?? 0)) event.preventDefault();
  else event.target.busyUntil = event.timeStamp + 5000;
});
