-- Jobs for host.c that reach most of the interpreter, and keep state from one call to the next.
-- Nothing printed depends on addresses, the time or the order of a hash table.

math.randomseed(1)

local words = {}
for word in ("the quick brown fox jumps over a lazy dog and naps"):gmatch("%a+") do
  words[#words + 1] = word
end

local function sentence(length)
  local chosen = {}
  for i = 1, length do chosen[i] = words[math.random(#words)] end
  return table.concat(chosen, " ")
end

local jobs = {}
local function job(body) jobs[#jobs + 1] = body end

-- Patterns, and a hash table that lives on.
local counts = {}
job(function(n)
  local text = sentence(20 + n % 30)
  for word in text:gmatch("%a+") do counts[word] = (counts[word] or 0) + 1 end
  local capitalised, replaced = text:gsub("%f[%a]%l", string.upper)
  return ("%-12.12s|%3d|%d"):format(capitalised, replaced, counts.fox or 0)
end)

-- A sort that calls back into Lua.
job(function(n)
  local numbers = {}
  for i = 1, 40 + n % 50 do numbers[i] = math.random(1000) end
  table.sort(numbers, function(a, b) return a > b end)
  return table.concat(numbers, ",", 1, 5)
end)

-- Errors are longjmps. These are caught in Lua, past a variable that must be closed.
job(function(n)
  local closed = false
  local _, raised = pcall(function()
    local _ <close> = setmetatable({}, {__close = function() closed = true end})
    error({code = n})
  end)
  local _, message = xpcall(function() return n + {} end, function(text) return text:match("attempt.*") end)
  return ("%s %d %s"):format(closed, raised.code, message)
end)

-- This one is caught by the host.
job(function(n) error("job " .. n .. " gave up", 0) end)

-- Yields are longjmps too, and this coroutine stays suspended between calls.
local next_fibonacci = coroutine.wrap(function()
  local a, b = 0, 1
  while true do
    pcall(coroutine.yield, a)
    a, b = b, (a + b) % 1000003
  end
end)
job(function() return next_fibonacci() + next_fibonacci() end)

-- The lexer, the parser and the code generator.
job(function(n)
  local source = ("local sum = 0 for i = 1, %d do sum = sum + i * %.2f end return sum"):format(n % 90, n / 7)
  local _, complaint = load("return " .. n .. " +", "=broken")
  return assert(load(string.dump(assert(load(source)))))() .. " " .. complaint
end)

-- Arithmetic, with both signs.
job(function(n)
  return ("%d %d %d %.6f %g"):format(n % -7, -n // 3, n << 3 ~ n, math.sin(n) ^ 2, tonumber(n .. "e-2"))
end)

-- Garbage, and a weak table that is hashed by address.
local recent, depths = {}, setmetatable({}, {__mode = "k"})
local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end
job(function(n)
  local root = tree(3 + n % 4)
  recent[n % 16 + 1], depths[root] = root, 3 + n % 4
  if n % 7 == 0 then collectgarbage() end
  return depths[root]
end)

-- Metamethods, and a stack that has to grow.
local Vector = {}
Vector.__add = function(a, b) return setmetatable({x = a.x + b.x}, Vector) end
Vector.__tostring = function(vector) return "<" .. vector.x .. ">" end
local function sum_to(n)
  local vector = setmetatable({x = n}, Vector)
  return n == 0 and vector or vector + sum_to(n - 1)
end
job(function(n) return tostring(sum_to(n % 150)) end)

-- Output from inside the compared call.
job(function(n)
  local number, text = string.unpack("<i4z", string.pack("<i4z", n, utf8.char(0x3b1 + n % 20)))
  io.write(number, " ", n / 4, "\n")
  print(text, ("ab"):rep(n % 5, "-"))
  return utf8.len(text)
end)

return function(n) return jobs[n % #jobs + 1](n) end
