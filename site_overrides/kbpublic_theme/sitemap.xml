<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% set top = config.site_url.rstrip("/") ~ "/" if config.site_url else "" %}
{% for node in site.nodes() %}
<url><loc>{{ top ~ node.url or "./" }}</loc>{% if node.updated %}<lastmod>{{ node.updated }}</lastmod>{% endif %}</url>
{% endfor %}
</urlset>
