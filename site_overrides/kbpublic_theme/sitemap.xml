<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for file in pages %}
{% set node = file.page.node %}
<url><loc>{{ file.page.canonical_url or node.url or "./" }}</loc>{% if node.updated %}<lastmod>{{ node.updated }}</lastmod>{% endif %}</url>
{% endfor %}
</urlset>
