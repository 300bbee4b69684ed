// Each of these runs its own part of the page.
import "./pulse.js";
import "./overview.js";
import "./controls.js";
import "./bar.js";
import "./table.js";
import "./panel.js";
import "./referrers.js";
import "./map.js";
import "./keys.js";
