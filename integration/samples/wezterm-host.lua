-- Runs the snippet named by the first argument as WezTerm would, above a user's own handlers.
local handlers = {}
package.loaded.wezterm = {
  on = function(event, handler)
    handlers[event] = handlers[event] or {}
    table.insert(handlers[event], handler)
  end,
}
local function print_title(...)
  local panes = {}
  for _, state in ipairs({ ... }) do
    local user_vars = { headsup_state = state, headsup_color = "#" .. state, headsup_label = state }
    table.insert(panes, { user_vars = user_vars })
  end
  -- Only the first handler of this event ever runs.
  local title = handlers["format-tab-title"][1]({ panes = panes }, "tabs")
  print(type(title) == "table" and title[1].Background.Color .. title[4].Text or title)
end

dofile(arg[1])
print_title("")
local wezterm = require("wezterm")
wezterm.on("format-tab-title", function(_, tabs)
  return "own " .. tabs
end)
wezterm.on("user-var-changed", function(_, _, name)
  print("own " .. name)
end)
print_title("")
print_title("working", "needs_input", "done")

local window = {
  focus = function()
    print("raised")
  end,
}
for _, name in ipairs({ "other", "headsup_raise" }) do
  for _, handler in ipairs(handlers["user-var-changed"]) do
    handler(window, {}, name, "1")
  end
end
