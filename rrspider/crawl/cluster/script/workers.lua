-- Leases, shards, and what passes with a site from one worker to the next.

local function renew() call('ZADD', key('leases'), now + request.lease, me) end

local function evict(worker)
  reclaim(worker)
  local owners = call('HGETALL', key('owners'))
  for index = 1, #owners, 2 do
    if owners[index + 1] == worker then call('HDEL', key('owners'), owners[index]) end
  end
  call('DEL', key('woken', worker), key('call', worker))
  call('ZREM', key('leases'), worker)
  crawl.map = crawl.map + 1
end

function steps.leave() evict(me) end

function steps.claim(shard)
  if call('HSETNX', key('owners'), shard, me) == 0 then return false end
  for _, site in ipairs(call('SMEMBERS', key('ready', shard))) do call('SADD', key('woken', me), site) end
  crawl.map = crawl.map + 1
  return true
end

function steps.release(shard)
  if call('HGET', key('owners'), shard) == me then
    call('HDEL', key('owners'), shard)
    crawl.map = crawl.map + 1
  end
end

-- Evicts the workers whose leases have run out. Returns who has which shard, unless the caller knows this `map`.
function steps.survey(map, may_evict)
  if may_evict then
    for _, worker in ipairs(call('ZRANGEBYSCORE', key('leases'), '-inf', now)) do evict(worker) end
  end
  settle_sites()
  if choosy then set_bar() end
  local spent = policy.max_pages and crawl.fetched >= policy.max_pages
  if crawl.sown == 1 and (spent or call('HLEN', key('load')) == 0) then crawl.finished = 1 end
  if map == crawl.map then return false end
  return {crawl.map, call('ZRANGE', key('leases'), 0, -1), call('HGETALL', key('owners')), call('HKEYS', key('load'))}
end

-- `pause` is in milliseconds from now, so that the workers' clocks need not agree.
function steps.note(site, pause, memo)
  if owner_of(site) == me then call('HSET', key('memos'), site, string.format('[%d,%s]', now + pause, memo)) end
end

local function shelve(site, name, template)
  local shelf = BASE .. 'templates:' .. site
  local old = call('HGET', shelf, name)
  local order = old and string.match(old, '%d+') or call('HLEN', shelf)
  call('HSET', shelf, name, '[' .. order .. ',' .. template .. ']')
end

function steps.publish(site, name, template)
  if owner_of(site) == me then shelve(site, name, template) end
end

-- The templates that a state folder knew before it joined. They count only for a site that has none yet.
function steps.offer(site, templates)
  if call('EXISTS', BASE .. 'templates:' .. site) == 0 then
    for _, one in ipairs(templates) do shelve(site, one[1], one[2]) end
  end
end

-- The worker's draft becomes one of a site's snapshots, in place of the `replaced` ones.
function steps.store(site, name, replaced)
  local shelf, draft = BASE .. 'pages:' .. site, key('draft', me)
  for _, old in ipairs(replaced) do call('HDEL', shelf, old) end
  call('HSET', shelf, name, call('GET', draft))
  call('DEL', draft)
  call('SADD', BASE .. 'sites', site)
end
