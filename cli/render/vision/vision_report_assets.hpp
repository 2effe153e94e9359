#pragma once

#include <string_view>

namespace gridreach::cli::render {

/// Nothing in the page's own design relies on hue.
inline constexpr std::string_view report_style = R"css(
body { font: 16px/1.45 system-ui, sans-serif; color: #111; background: #fff;
       max-width: 84rem; margin: 1.5rem auto; padding: 0 1rem; }
h2, td, th { overflow-wrap: anywhere; }
h3 { font-size: 1rem; margin: 0 0 .4rem; }
a { color: inherit; }
:focus-visible { outline: 3px solid #000; outline-offset: 2px; }
[hidden] { display: none !important; }
table { border-collapse: collapse; }
td, th { text-align: left; padding: .3rem 1.5rem .3rem 0; border-bottom: 1px solid #bbb; }
section { border-top: 2px solid #111; margin-top: 2.5rem; }
fieldset { border: 1px solid #888; margin: 0 0 1rem; }
label { display: inline-block; margin-right: 1.2rem; padding: .15rem 0; }
.view { display: grid; grid-template-columns: minmax(0, auto) minmax(20rem, 1fr); gap: 1.5rem; }
.stage { position: sticky; top: 1rem; align-self: start; justify-self: start; overflow: hidden;
         border: 1px solid #888; }
@media (max-width: 48rem) { .view { grid-template-columns: 1fr; } .stage { position: relative; } }
.stage > img { display: block; max-width: 100%; max-height: 88vh; }
.marks, .marks img { position: absolute; inset: 0; width: 100%; height: 100%; }
.badge { position: absolute; translate: .1em -1.8em; width: 1.5em; line-height: 1.5em;
         border: 2px solid #fff; border-radius: 50% 50% 50% 0; background: #000; color: #fff;
         text-align: center; font-size: .85rem; font-weight: bold; }
.focus { position: absolute; margin: -9px; padding: 6px; border: 3px dashed #000;
         outline: 2px solid #fff; box-shadow: 0 0 0 200vmax #fffa; }
ul { list-style: none; margin: 0 0 1rem; padding: 0; }
li { margin-bottom: .8rem; }
button { font: inherit; color: #111; background: #fff; border: 1px solid #111; border-radius: 4px;
         margin: .3rem .3rem 0 0; padding: .15rem .6rem; cursor: pointer; }
button[aria-pressed=true] { background: #111; color: #fff; text-decoration: underline; }
.swatch { display: inline-block; width: 1em; height: 1em; margin-right: .3em; vertical-align: -.15em;
          border: 1px solid #555; forced-color-adjust: none; print-color-adjust: exact; }
)css";

inline constexpr std::string_view report_script = R"js(
for (const section of document.querySelectorAll("section")) {
  const update = () => {
    const viewer = section.querySelector("[type=radio]:checked").value;
    const marked = section.querySelector("[type=checkbox]").checked;
    for (const view of section.querySelectorAll(".view")) view.hidden = view.dataset.viewer != viewer;
    for (const marks of section.querySelectorAll(".marks")) marks.hidden = !marked;
  };
  section.addEventListener("change", update);
  addEventListener("pageshow", update);
}
for (const button of document.querySelectorAll("button")) {
  button.addEventListener("click", () => {
    const view = button.closest(".view");
    const picked = button.getAttribute("aria-pressed") != "true";
    for (const other of view.querySelectorAll("button")) {
      other.setAttribute("aria-pressed", picked && other == button);
    }
    const focus = view.querySelector(".focus");
    focus.hidden = !picked;
    focus.style.cssText = button.dataset.box;
    view.querySelector("[role=status]").textContent = picked ? button.dataset.where : "";
    if (picked) view.querySelector(".stage").scrollIntoView({block: "nearest"});
  });
}
)js";

}  // namespace gridreach::cli::render
