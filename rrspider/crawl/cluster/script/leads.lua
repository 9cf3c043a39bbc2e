-- Adding leads, by the rules of `Frontier.add`.

local function is_too_deep(depth) return policy.max_depth and depth > policy.max_depth end

-- Depth-first, only a page's links go on top. Seeds, and what a sitemap lists, wait below.
local function goes_on_top(parent)
  return policy.strategy == 'dfs' and parent and not has(parent[FLAGS], SITEMAP)
end

local function insert(lead, depth, place, parent)
  crawl.serial = crawl.serial + 1
  local rank
  if lead.hops > 0 and parent then
    rank, place = parent[RANK], parent[PLACE]
  elseif goes_on_top(parent) then
    rank = -crawl.pushes
  else
    rank, place = policy.strategy == 'bfs' and depth or policy.strategy == 'best' and -lead.priority or 0, crawl.serial
  end
  local status = is_too_deep(depth) and TOO_DEEP or QUEUED
  store(lead.site, lead.id, {status, depth, lead.flags, rank, place, 0, 0, lead.hops, lead.key, lead.url, lead.lastmod})
end

-- A shorter path was found: the URL moves up, and with a depth limit so does all that is known below it.
local function raise(first_site, first_id, first_depth)
  local stack = {{first_site, first_id, first_depth}}
  while #stack > 0 do
    local site, id, depth = unpack(table.remove(stack))
    local url = read(site, id)
    if depth < url[DEPTH] then
      if policy.strategy == 'bfs' and url[RANK] then url[RANK] = url[RANK] - (url[DEPTH] - depth) end
      url[DEPTH] = depth
      if url[STATUS] == TOO_DEEP and not is_too_deep(depth) then url[STATUS] = QUEUED end
      store(site, id, url)
      local links = policy.max_depth and call('HGET', key('links', site), id)
      for _, link in ipairs(links and cjson.decode(links) or {}) do
        stack[#stack + 1] = {link[3] or site, link[1], depth + link[2]}
      end
    end
  end
end

local function meet_again(url, lead, place, parent)
  local status, trusted = url[STATUS], not has(lead.flags, DOUBTFUL)
  local redirected = lead.hops > 0 and parent
  local rises = not redirected and trusted and status <= QUEUED and goes_on_top(parent)
  if not (redirected or rises or lead.lastmod or (trusted and has(url[FLAGS], DOUBTFUL))) then return end
  unqueue(lead.site, lead.id, url)
  if trusted then url[FLAGS] = bit.band(url[FLAGS], bit.bnot(DOUBTFUL)) end
  url[LASTMOD] = lead.lastmod or url[LASTMOD]
  if rises then
    url[RANK], url[PLACE] = -crawl.pushes, place
  elseif redirected and status == QUEUED then
    url[FLAGS] = bit.bor(url[FLAGS], bit.band(lead.flags, bit.bnot(DOUBTFUL)))
  elseif redirected and (status == MOVED or lead.key == parent[KEY]) and url[RETURNS] < MAX_RETURNS then
    url[STATUS], url[URL], url[HOPS], url[RETURNS] = QUEUED, lead.url, lead.hops, url[RETURNS] + 1
  end
  store(lead.site, lead.id, url)
end

local function note_links(site, id, links, start)
  local all = start > 0 and cjson.decode(call('HGET', key('links', site), id)) or {}
  for _, link in ipairs(links) do all[#all + 1] = link end
  call('HSET', key('links', site), id, cjson.encode(all))
end

-- `source` is the parent's site, key and depth. A long list comes in parts: `start` counts the leads before this one.
function steps.add(source, start, leads)
  local parent = source and read(source[1], id_of(source[2]))
  if start == 0 and goes_on_top(parent) then crawl.pushes = crawl.pushes + 1 end
  local above, links = parent and (policy.max_depth and parent[DEPTH] or source[3]) or 0, {}
  for index, one in ipairs(leads) do
    local lead = {site = one[1], id = id_of(one[2]), key = one[2], url = one[3], flags = one[4], hops = one[5],
                  lastmod = one[6], priority = one[7]}
    local step = (not parent or lead.hops > 0 or has(lead.flags, SITEMAP)) and 0 or 1
    local depth, url = above + step, read(lead.site, lead.id)
    if not url then
      insert(lead, depth, start + index, parent)
    else
      if url[KEY] then meet_again(url, lead, start + index, parent) end
      if depth < url[DEPTH] then raise(lead.site, lead.id, depth) end
    end
    if parent and policy.max_depth then
      links[index] = {lead.id, step, lead.site ~= source[1] and lead.site or nil}
    end
  end
  if #links > 0 then note_links(source[1], id_of(source[2]), links, start) end
end

function steps.sown() crawl.sown = 1 end
