-- Colours each WezTerm tab by its most urgent headsup session. Paste this into wezterm.lua.
local wezterm = require("wezterm")

local urgency = { idle = 1, working = 2, done = 3, error = 4, needs_input = 5 }

wezterm.on("format-tab-title", function(tab)
  local best, rank = nil, 0
  for _, pane in ipairs(tab.panes or { tab.active_pane }) do
    local own = urgency[pane.user_vars.headsup_state] or 0
    if own > rank then
      best, rank = pane.user_vars, own
    end
  end
  if best then
    return {
      { Background = { Color = best.headsup_color } },
      { Foreground = { Color = "#000000" } },
      { Attribute = { Intensity = tab.is_active and "Bold" or "Normal" } },
      { Text = " " .. best.headsup_label .. " " },
    }
  end
end)
