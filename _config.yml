# `flowerlib book` builds from a copy of this file, beside the executed notebooks.
title: Flower recognition, reproduced
author: flowerlib contributors
copyright: "2027"
exclude_patterns: [book/results]

execute:
  execute_notebooks: "off" # papermill has run them
  stderr_output: remove # the terminal has shown it

parse:
  myst_enable_extensions: [attrs_block, colon_fence, deflist, dollarmath]

html:
  use_multitoc_numbering: false

latex:
  use_jupyterbook_latex: false

sphinx:
  config:
    # Jupyter Book's own list has extensions that load scripts from other sites.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx-mathjax-offline
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_book_theme
      - sphinx_comments # unused, but Jupyter Book sets its option
      - sphinx_copybutton
      - sphinx_external_toc
      - sphinx_togglebutton
    autodoc_member_order: bysource
    autodoc_typehints: none
    default_role: code
    html_context: { default_mode: auto }
    html_copy_source: false
    html_css_files: [book.css]
    html_js_files: [book.js]
    html_show_search_summary: false # fetching summaries fails from file://
    html_static_path: [book/_static]
    html_theme_options:
      home_page_in_toc: true
      navbar_persistent: [] # the side bar has the search field
      use_download_button: false
    html_use_index: false
    html_domain_indices: false
    myst_heading_anchors: 3
    napoleon_attr_annotations: false # too long for a phone
    napoleon_use_ivar: true
    napoleon_use_rtype: false
    nb_code_prompt_hide: Hide the code
    nb_code_prompt_show: Show the code
    nb_merge_streams: true
    nb_render_markdown_format: myst
    numfig: false # numbers of ours would be taken for the paper's
    strip_signature_backslash: true # keeps the underscore of `classes_`
    suppress_warnings: [myst.domains]
