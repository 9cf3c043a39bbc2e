-- One call of a worker: to join, to renew its lease, or to take a list of steps.

local MAX_WOKEN = 1000  -- sites in one reply

local function reply(standing, results, woken)
  return cjson.encode({
    standing = standing, results = results, woken = woken, now = now, round = crawl.round, number = crawl.number,
    sown = crawl.sown == 1, queued = crawl.queued, reserved = crawl.reserved, fetched = crawl.fetched,
    ready = crawl.round and call('ZCARD', key('ready')) or 0,
  })
end

local function woken_sites()
  local woken = {}
  if call('SCARD', key('woken', me)) > 0 then
    for index, site in ipairs(call('SPOP', key('woken', me), MAX_WOKEN)) do
      woken[index] = {site, call('HGET', key('memos'), site)}
    end
  end
  return woken
end

-- A finished round is followed by a new one, unless the caller had a part in it that it has yet to close.
-- The result is the round that was there before.
local function join()
  if not crawl.round or (crawl.finished == 1 and crawl.round ~= request.round) then
    local number = crawl.number + 1
    for _, name in ipairs(COUNTERS) do crawl[name] = 0 end
    crawl.format, crawl.number, crawl.round = request.format, number, request.new_round
  elseif crawl.finished == 1 then
    return reply('finished')
  end
  renew()
  if request.former then evict(request.former) end
  settle_sites()
  crawl.map = crawl.map + 1
  save_crawl()
  return reply('member', {stored[1]})
end

-- Calls are numbered. One whose reply was lost is answered again and not done twice. A gap means that Redis has lost
-- calls that it had answered, so the worker knows what Redis doesn't, and must start afresh.
local function take_steps()
  local last = call('HMGET', key('call', me), 'number', 'reply')
  local expected = (tonumber(last[1]) or 0) + 1
  if request.call == expected - 1 then return last[2] end
  local results = {}
  if request.call == expected then
    for index, step in ipairs(request.steps) do results[index] = steps[step[1]](unpack(step, 2)) or false end
  else
    evict(me)
  end
  settle_sites()
  save_crawl()
  if not call('ZSCORE', key('leases'), me) then return reply('evicted') end
  local answer = reply(crawl.finished == 1 and 'finished' or 'member', results, woken_sites())
  call('HSET', key('call', me), 'number', request.call, 'reply', answer)
  return answer
end

if crawl.format > request.format then return cjson.encode({standing = 'newer'}) end
if request.new_round then return join() end
if crawl.round ~= request.round then return reply(crawl.number > request.number and 'finished' or 'forgotten') end
if crawl.finished == 1 then return reply('finished') end
if not call('ZSCORE', key('leases'), me) then return reply('evicted') end
renew()
return request.steps and take_steps() or reply('member')
