-- The files of this folder are joined into one script, so that each call of a worker is atomic.
-- This one names the keys, and reads the crawl's counters, which `save_crawl` writes back.

local SHARDS = 1024
local COUNTERS = {'format', 'number', 'sown', 'finished', 'queued', 'reserved', 'fetched', 'serial', 'pushes', 'map',
                  'bar', 'bar_takes'}

local call = redis.call
local request = cjson.decode(ARGV[1])
local me, policy = request.worker, request.policy
local CRAWL = KEYS[1]
local BASE = string.sub(CRAWL, 1, -#'crawl' - 1)

local clock = call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local crawl, stored = {}, call('HMGET', CRAWL, 'round', unpack(COUNTERS))
crawl.round = stored[1]
for index, name in ipairs(COUNTERS) do crawl[name] = tonumber(stored[index + 1]) or 0 end

local function save_crawl()
  local changed = {}
  for index, name in ipairs(COUNTERS) do
    if crawl[name] ~= tonumber(stored[index + 1]) then
      changed[#changed + 1] = name
      changed[#changed + 1] = crawl[name]
    end
  end
  if #changed > 0 then call('HSET', CRAWL, 'round', crawl.round, unpack(changed)) end
end

-- A key of this round.
local function key(name, part)
  return BASE .. crawl.round .. ':' .. name .. (part and ':' .. part or '')
end

local function shard_of(site)
  return tonumber(string.sub(redis.sha1hex(site), 1, 4), 16) % SHARDS
end

local function owner_of(site)
  return call('HGET', key('owners'), shard_of(site))
end

local function wake(site)
  local owner = owner_of(site)
  if owner then call('SADD', key('woken', owner), site) end
end

-- A shard's load is its sites that have something to take, and its URLs that are taken.
local function add_load(site, change)
  local shard = shard_of(site)
  local load = call('HINCRBY', key('load'), shard, change)
  if load == 0 then call('HDEL', key('load'), shard) end
  if load == 0 or load == change then crawl.map = crawl.map + 1 end
end

-- What a worker may ask for, by name.
local steps = {}
