-- luacheck: globals headsup_tab_title
-- Colours each WezTerm tab by its most urgent headsup session, and lets headsup raise its window.
-- Paste this at the top of wezterm.lua, above any tab titles of your own or of a plugin.
do
  local wezterm = require("wezterm")
  local urgency = { idle = 1, working = 2, done = 3, error = 4, needs_input = 5 }

  -- The title of a tab that has a session, or else nil. A handler of your own may call it.
  function headsup_tab_title(tab)
    local best, rank = nil, 0
    for _, pane in ipairs(tab.panes or { tab.active_pane }) do
      local own = urgency[pane.user_vars.headsup_state] or 0
      if own > rank then
        best, rank = pane.user_vars, own
      end
    end
    return best
      and {
        { Background = { Color = best.headsup_color } },
        { Foreground = { Color = "#000000" } },
        { Attribute = { Intensity = tab.is_active and "Bold" or "Normal" } },
        { Text = " " .. best.headsup_label .. " " },
      }
  end

  -- WezTerm runs only the first handler of this event, so ours calls the next for all other tabs.
  local on, next_handler = wezterm.on, nil
  on("format-tab-title", function(tab, ...)
    return headsup_tab_title(tab) or (next_handler and next_handler(tab, ...))
  end)
  wezterm.on = function(event, handler)
    if event == "format-tab-title" then
      next_handler = next_handler or handler
    else
      on(event, handler)
    end
  end

  on("user-var-changed", function(window, _, name)
    if name == "headsup_raise" then
      window:focus()
    end
  end)
end
