-- Each site's URLs and its queue. The lowest rank goes first, and among equals the lowest place.

-- A URL is a JSON array with these fields. One that is done with keeps the first two.
local STATUS, DEPTH, FLAGS, RANK, PLACE, TRIES, RETURNS, HOPS, KEY, URL, LASTMOD = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
local QUEUED, TAKEN, TOO_DEEP, FETCHED, MOVED = 0, -1, -2, 1, 2
-- As in crawl/frontier/base.py.
local DOUBTFUL, SITEMAP, MAX_RETURNS, LAST = 8, 16, 2, 1e12
local PLACE_DIGITS = 12
local WINDOW = 200  -- URLs for each worker, as in crawl/frontier/sqlite.py

local choosy = policy.strategy == 'best' and policy.max_pages
local touched, touched_in_order = {}, {}

local function has(flags, flag) return bit.band(flags, flag) ~= 0 end

local function id_of(url_key) return string.sub(redis.sha1hex(url_key), 1, 20) end

local function read(site, id)
  local text = call('HGET', key('urls', site), id)
  return text and cjson.decode(text)
end

local function write(site, id, url) call('HSET', key('urls', site), id, cjson.encode(url)) end

local function touch(site)
  if not touched[site] then
    touched[site] = true
    touched_in_order[#touched_in_order + 1] = site
  end
end

local function member(id, url) return string.format('%0' .. PLACE_DIGITS .. 'd', url[PLACE]) .. id end

-- Around every change of a URL: `unqueue`, change it, `store`.
local function unqueue(site, id, url)
  if url[STATUS] == QUEUED then crawl.queued = crawl.queued - call('ZREM', key('queue', site), member(id, url)) end
end

local function store(site, id, url)
  write(site, id, url)
  if url[STATUS] == QUEUED then
    local rank = url[RANK] + (has(url[FLAGS], DOUBTFUL) and LAST or 0)
    crawl.queued = crawl.queued + call('ZADD', key('queue', site), rank, member(id, url))
    touch(site)
  end
end

local function is_full(site)
  local each = policy.max_pages_per_site
  return each and (tonumber(call('HGET', key('reserved'), site)) or 0) >= each
end

local function reserve(site, change)
  crawl.reserved = crawl.reserved + change
  if policy.max_pages_per_site then call('HINCRBY', key('reserved'), site, change) end
  touch(site)
end

-- A site is ready while it has something to take. Its owner hears when it becomes so.
local function settle_sites()
  for _, site in ipairs(touched_in_order) do
    local head = not is_full(site) and call('ZRANGE', key('queue', site), 0, 0, 'WITHSCORES')[2]
    if head and call('ZADD', key('ready'), choosy and head or 0, site) == 1 then
      call('SADD', key('ready', shard_of(site)), site)
      add_load(site, 1)
      wake(site)
    elseif not head and call('ZREM', key('ready'), site) == 1 then
      call('SREM', key('ready', shard_of(site)), site)
      add_load(site, -1)
    end
  end
  touched, touched_in_order = {}, {}
end

-- Best-first under max_pages: the bar is the worst rank among the best URLs that the budget still covers.
local function set_bar()
  local count = math.max(math.min(WINDOW * call('ZCARD', key('leases')), policy.max_pages - crawl.reserved), 1)
  local heads, ranks = call('ZRANGE', key('ready'), 0, count - 1, 'WITHSCORES'), {}
  for index = 1, #heads, 2 do
    local below = ranks[count] and string.format('(%.17g', ranks[count]) or '+inf'
    local best = call('ZRANGEBYSCORE', key('queue', heads[index]), '-inf', below, 'WITHSCORES', 'LIMIT', 0, count)
    if #best == 0 then break end
    for at = 2, #best, 2 do ranks[#ranks + 1] = tonumber(best[at]) end
    table.sort(ranks)
    for at = #ranks, count + 1, -1 do ranks[at] = nil end
  end
  crawl.bar, crawl.bar_takes = ranks[count] or 2 * LAST, math.ceil(count / 2)
  for index = 1, #heads, 2 do
    if tonumber(heads[index + 1]) <= crawl.bar then wake(heads[index]) end
  end
end

local function is_below_bar(rank)
  if not choosy or call('ZCARD', key('ready')) < 2 then return false end
  if crawl.bar_takes <= 0 then set_bar() end
  return tonumber(rank) > crawl.bar
end

function steps.take(site)
  if owner_of(site) ~= me or is_full(site) then return false end
  if policy.max_pages and crawl.reserved >= policy.max_pages then return 'starved' end
  settle_sites()
  local head = call('ZRANGE', key('queue', site), 0, 0, 'WITHSCORES')
  if not head[1] or is_below_bar(head[2]) then return false end
  local id = string.sub(head[1], PLACE_DIGITS + 1)
  local url = read(site, id)
  unqueue(site, id, url)
  url[STATUS] = TAKEN
  write(site, id, url)
  call('SADD', key('taken', me), id .. site)
  add_load(site, 1)
  reserve(site, 1)
  if choosy then crawl.bar_takes = crawl.bar_takes - 1 end
  return {url[URL] or url[KEY], url[KEY], url[FLAGS], url[HOPS], url[LASTMOD], url[DEPTH], url[TRIES]}
end

-- A taken URL gets its new status, if this worker has it.
local function finish(worker, site, id, status, tries)
  if call('SREM', key('taken', worker), id .. site) == 0 then return end
  local url = read(site, id)
  if url[STATUS] == TAKEN then  -- a redirect to its own key has queued it again already
    url[STATUS], url[TRIES] = status, tries or url[TRIES]
    store(site, id, (status == QUEUED or status == MOVED) and url or {status, url[DEPTH]})
  end
  if status == FETCHED then crawl.fetched = crawl.fetched + 1 else reserve(site, -1) end
  add_load(site, -1)
end

local function reclaim(worker)
  for _, taken in ipairs(call('SMEMBERS', key('taken', worker))) do
    finish(worker, string.sub(taken, 21), string.sub(taken, 1, 20), QUEUED)
  end
end

function steps.acknowledge(site, url_key, status) finish(me, site, id_of(url_key), status) end

function steps.put_back(site, url_key, tries) finish(me, site, id_of(url_key), QUEUED, tries) end

function steps.reclaim() reclaim(me) end

-- Returns the keys that are done with: the ranker may not know, if another worker fetched them.
function steps.rerank(priorities)
  local done = {}
  for _, one in ipairs(priorities) do
    local site, id = one[1], id_of(one[2])
    local url = read(site, id)
    if url and url[STATUS] > QUEUED then
      done[#done + 1] = one[2]
    elseif url and url[RANK] ~= -one[3] then
      url[RANK] = -one[3]
      store(site, id, url)
    end
  end
  return done
end
