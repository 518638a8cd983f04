# Packs what ./bracket has built. tools/package/build runs this, after adding the versions that it was built against.
package:
  name: bracket
  version: ${{ env.get("BRACKET_VERSION") }}

about:
  summary: Measures whether adapting the camera beats adapting the model

build:
  script:
    env:
      BRACKET_BUILD: ${{ env.get("BRACKET_BUILD") }}
      BRACKET_ENVIRONMENT: ${{ env.get("BRACKET_ENVIRONMENT") }}
    content:
      - '"$BRACKET_ENVIRONMENT/bin/cmake" --install "$BRACKET_BUILD" --prefix "$PREFIX"'
      # Plugins will be built with the compiler and the LibTorch of the environment that the package goes into.
      - sed -i "s|$BRACKET_ENVIRONMENT|$PREFIX|g" "$PREFIX"/lib/cmake/Bracket/*
  dynamic_linking:
    missing_dso_allowlist: ["*"]  # They are in the run requirements, and nothing is installed to pack.

requirements:
  run:
